/* The 14 change metrics of Kamei et al., "A large-scale empirical study of just-in-time quality assurance", 2013. */
#pragma once

#include "changes/mine/mined.h"

typedef struct {
    uint32_t ns, nd, nf;
    float entropy;
    uint64_t la, ld;
    float lt;
    bool fix;
    uint32_t ndev;
    float age; /* days */
    uint32_t nuc, exp;
    float rexp;
    uint32_t sexp;
} PtChangeMetrics;

/* Walks a history forward. Passing over a commit is much cheaper than measuring it. */
typedef struct PtMeter PtMeter;

typedef enum {
    PT_METER_ALL_FILES,
    PT_METER_WRITTEN_FILES, /* see pt_file_kind_is_written */
} PtMeterScope;

/* Make it after any PtUnmined that it will measure. */
PtMeter *pt_meter_new(const PtMined *mined, double fix_threshold, PtMeterScope scope);
void pt_meter_free(PtMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMeter, pt_meter_free)

/* Measures `view` against the first `known` commits: its own index, or n_commits for an unmined change. `known` must
 * not fall from one call to the next. */
PtChangeMetrics pt_meter_measure(PtMeter *meter, uint32_t known, const PtCommitView *view);
