/* Puts features on one scale, for methods that measure distances between rows.
 * Dense features get mean 0 and deviation 1. Sparse ones keep their zeros, and are only ever shrunk, to a typical size
 * of 1, so that rare words do not outweigh common ones. A missing value becomes 0. */
#pragma once

#include "base/bytes.h"
#include "learn/dataset.h"

/* No scaled value is larger, which keeps sums of squares finite. */
#define PT_SCALED_LIMIT 1e6F

typedef struct PtScaler PtScaler;

PtScaler *pt_scaler_fit(const PtDataset *train);
void pt_scaler_free(PtScaler *scaler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtScaler, pt_scaler_free)

/* Both return scaled rows, owned by the caller, and dense or sparse as the training rows were. */
PtDataset *pt_scaler_apply(const PtScaler *scaler, const PtDataset *data);
PtDataset *pt_scaler_apply_row(const PtScaler *scaler, PtRow row);

/* A scaler with the scaled rows that a model keeps. */
void pt_scaler_save(const PtScaler *scaler, const PtDataset *scaled, GByteArray *out);
/* Gives NULL for bad input. */
PtScaler *pt_scaler_load(PtReader *in, uint32_t n_features, uint32_t n_classes, PtDataset **scaled);
