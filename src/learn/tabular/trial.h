/* Predictions for training rows by models that never saw them, to calibrate by. Private to learn/tabular. */
#pragma once

#include "learn/tabular/pipeline.h"
#include "learn/tabular/sources.h"

typedef struct {
    GArray *outputs, *labels; /* of float, and of uint32_t */
    bool newest;
} PtTrialOutputs;

void pt_trial_clear(PtTrialOutputs *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtTrialOutputs, pt_trial_clear)

typedef struct {
    const PtDataset *data;
    bool in_time_order;
    const double *times;        /* per row of `data`, with a time column; else NULL */
    const PtSourceRows *source; /* read only for a recipe with a transfer method */
} PtTrialRows;

/* Returns the model to keep. Unless the recipe is bare, it fills `trial`, which stays empty for too few rows. */
PtClassifier *pt_fit_with_trial(const PtTrialRows *rows, const PtRecipe *recipe, PtTrialOutputs *trial, GError **error);
