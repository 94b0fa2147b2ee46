/* The cross-project risk model. */
#pragma once

#include "changes/risk/features.h"
#include "changes/risk/stream.h"
#include "learn/learner.h"

typedef struct PtRiskModel PtRiskModel;

/* The last risk model among `paths` (the --model files: NULL-terminated, or NULL), else the built-in one. */
PtRiskModel *pt_risk_model_load(const char *const *paths, GError **error);
/* `streams` holds a wholly described PtChangeStream per repository. `options` gives the seed and the threads. */
PtRiskModel *pt_risk_model_fit(const GPtrArray *streams, double wait, const PtFitOptions *options, GError **error);
bool pt_risk_model_save(const PtRiskModel *model, const char *path, GError **error);
void pt_risk_model_free(PtRiskModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRiskModel, pt_risk_model_free)

/* Differs between models. */
uint64_t pt_risk_model_digest(const PtRiskModel *model);

/* Log-odds that the change induces a defect. Thread-safe. */
float pt_risk_model_margin(const PtRiskModel *model, const float *values);
/* Fills each feature's part in that, against an average change. */
void pt_risk_model_pushes(const PtRiskModel *model, const float *values, float *pushes);
