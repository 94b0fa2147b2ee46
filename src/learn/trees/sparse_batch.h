/* Scoring many sparse rows with deep trees. */
#pragma once

#include "learn/ensemble.h"

/* `places` numbers the features that the trees use from 1 to n_places - 1, and gives 0 to the rest. */
void pt_score_sparse_batch(const PtEnsemble *ensemble, const PtDataset *data, const uint32_t *places, size_t n_places,
                           unsigned threads, float *scores);
