#pragma once

#include "learn/resample.h"

/* Returns the rows of `train`, followed by made-up ones that bring each class of fewer than `below` rows to `size`. */
PtDataset *pt_smote(const PtDataset *train, size_t below, size_t size, const PtResampleOptions *options);
