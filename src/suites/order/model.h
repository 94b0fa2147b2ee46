/* The cross-project model: weights for ordering tests and for forecasting a build. */
#pragma once

#include "base/error.h"
#include "suites/order/memory.h"

typedef struct {
    PtWeights order, forecast;
} PtSuiteModel;

/* The last model of kind "tests" among `paths` (NULL-terminated, or NULL), else the built-in one. */
bool pt_suite_model_load(const char *const *paths, PtSuiteModel *model, GError **error);
bool pt_suite_model_save(const PtSuiteModel *model, const char *path, GError **error);

/* `projects` holds the PtSuiteMemory of each whole history. */
PtSuiteModel pt_suite_model_fit(const GPtrArray *projects);
