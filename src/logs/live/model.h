/* The live model: boosted trees from evidence to the probability of failure, and the threshold for a budget. */
#pragma once

#include "learn/model_file.h"
#include "logs/live/evidence.h"

#define PT_DEFAULT_FALSE_ALARMS 0.01

typedef struct PtLiveModel PtLiveModel;

/* Loads the model of kind "live" among `paths` (NULL-terminated; may be NULL), else the built-in one. One model
 * serves any number of threads. */
PtLiveModel *pt_live_model_load(const char *const *paths, GError **error);
void pt_live_model_free(PtLiveModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtLiveModel, pt_live_model_free)

bool pt_live_model_save(const PtClassifier *trees, const char *path, GError **error);

double pt_live_model_probability(const PtLiveModel *model, const float features[PT_LIVE_FEATURE_COUNT]);

/* Lowers that probability in a young job. `top` is the highest severity among lines that never passed. */
double pt_live_discount(double probability, const PtUsual *usual, PtSeverity top);

/* The lowest probability at which no more than `false_alarms` of the job's passing runs are expected to alert. */
double pt_live_threshold(const PtMemory *memory, double false_alarms);
