/* A tree model's answer for a row whose values only ever rise, such as counts. Each split is passed at most once, and
 * only a tree whose path holds it is walked again. */
#pragma once

#include "learn/ensemble.h"

typedef struct PtRisingRow PtRisingRow;

/* Borrows `ensemble` and the row's `values`, which must be numbers. */
PtRisingRow *pt_rising_row_new(const PtEnsemble *ensemble, const float *values, uint32_t n_features);
void pt_rising_row_free(PtRisingRow *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRisingRow, pt_rising_row_free)

/* Call it after any other change of the values than a rise. */
void pt_rising_row_restart(PtRisingRow *row);

/* Call it for each feature that rose. */
void pt_rising_row_rose(PtRisingRow *row, uint32_t feature);

/* Exactly what pt_ensemble_predict gives. */
float pt_rising_row_probability(PtRisingRow *row);
