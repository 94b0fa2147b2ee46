/* Trees that TransBoost fits to a project's failing builds and its sources', as a second opinion on the priorities. */
#pragma once

#include "learn/learner.h"
#include "suites/order/lessons.h"

/* Adds the failures of PtBuildSample `first` to `end` as class 1, and their time as class 0. */
void pt_transfer_rows_add(PtDataset *rows, const GPtrArray *samples, unsigned first, unsigned end);

/* NULL if the rows allow no fit. */
PtClassifier *pt_transfer_trees_fit(const PtDataset *source, const PtDataset *target);

/* Averages the trees' opinion into the `scores` of one build's rows. `times` holds their durations, on any scale. */
void pt_transfer_trees_blend(const PtClassifier *trees, const float *features, const float *times, size_t count,
                             float *scores);
