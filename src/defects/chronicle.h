/* Lives through a project's reports in time order, learning each answer only when it was given. This is both the
 * replay and the training of the models that serve. */
#pragma once

#include "defects/triage.h"

enum {
    PT_REPLAY_CANDIDATES = 10,
    PT_RERANKED = 150,
};

/* A report that turned out to be a duplicate. Numbers are places in the list of reports. */
typedef struct {
    uint32_t report;
    uint32_t count;
    uint32_t candidates[PT_REPLAY_CANDIDATES];
    bool findable;             /* an earlier report is of its group */
    uint32_t rank, plain_rank; /* of the first such report, from 1; 0 if it is not listed */
    bool abstained;
} PtReplayedDuplicate;

typedef struct {
    bool triage;
    bool baselines;
    bool only_last_reranker; /* the earlier ones only order `duplicates`; no lesson depends on them */
    unsigned threads;
    const int *stop; /* atomic, or NULL: once it is set the work fails with PT_ERROR_BUSY */
} PtChronicleOptions;

typedef struct {
    GArray *duplicates;     /* PtReplayedDuplicate */
    PtClassifier *reranker; /* NULL with too few duplicates */
    PtTriage *triage[PT_QUESTION_COUNT];
    double unique_abstained; /* the share of fixed reports with no close match; NAN without `triage` */
} PtChronicle;

/* `defects` holds PtDefect pointers, oldest first. */
PtChronicle *pt_chronicle_new(const GPtrArray *defects, const PtChronicleOptions *options, GError **error);
void pt_chronicle_free(PtChronicle *chronicle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtChronicle, pt_chronicle_free)
