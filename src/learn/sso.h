#pragma once

#include "learn/resample.h"

/* Sample subset optimisation. Returns `data` with class `label` cut down to the `size` rows that help a learner most.
 * Rows from `n_real` on are made up: they are trained on, and never scored. */
PtDataset *pt_sso(const PtDataset *data, size_t n_real, uint32_t label, size_t size, const PtResampleOptions *options);
