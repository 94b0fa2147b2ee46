/* What the three tree learners declare alike. */
#pragma once

#include "learn/ensemble.h"
#include "learn/trees/grower.h"

#define PT_BINS_PARAM                                                                                                  \
    {                                                                                                                  \
        "bins", "most ranges that a feature's values are cut into", PT_MAX_BINS, 2, PT_MAX_BINS, .integer = true       \
    }

#define PT_ENSEMBLE_MODEL                                                                                              \
    .predict = pt_ensemble_predict, .predict_batch = pt_ensemble_predict_batch,                                        \
    .contributions = pt_ensemble_contributions, .importances = pt_ensemble_importances, .save = pt_ensemble_save,      \
    .load = pt_ensemble_load, .free = pt_ensemble_destroy

static inline PtBins *pt_bins_for_params(const PtDataset *train, const PtParams *params, PtPool *pool)
{
    return pt_bins_new(train, (uint32_t)pt_params_get(params, "bins"), (uint32_t)pt_params_get(params, "min_leaf"),
                       pool);
}

/* From the settings of the forest or of the single tree. */
PtGrowRules pt_forest_rules(const PtParams *params, const PtBins *bins);
