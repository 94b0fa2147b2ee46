/* How a column's values are spread, and how far a newer table's have moved from that. */
#pragma once

#include "learn/tabular/input.h"

enum {
    PT_SPREAD_CUTS = 12
};

/* The usual reading of the population stability index. */
#define PT_DRIFT_MODERATE 0.1
#define PT_DRIFT_LARGE 0.25

typedef struct {
    uint32_t n_rows, n_cuts;
    double cuts[PT_SPREAD_CUTS];         /* rising; a value at a cut is in the range below it */
    uint32_t counts[PT_SPREAD_CUTS + 2]; /* per range, then missing */
    double median;
} PtSpread;

/* Measures a sample of the rows: in the ranges of `like` or, for NULL, in deciles or by common category. */
bool pt_spread_measure(PtSpread *spread, const PtInput *input, const PtTable *table, PtRowList rows,
                       const PtSpread *like, GError **error);

/* The population stability index, less what samples of these sizes would show by chance. */
double pt_spread_drift(const PtSpread *before, const PtSpread *after);

void pt_spread_save(const PtSpread *spread, GByteArray *out);
PtSpread pt_spread_load(PtReader *in);
