/* Jobs' own models in the store, and one at work on a run. */
#pragma once

#include "logs/study/job_model.h"
#include "store/store.h"

/* Replaces the job's model, with fresh credit. NULL removes it. */
bool pt_job_model_store(PtStore *store, const char *project, const char *job, const PtJobModel *model, GError **error);

typedef struct PtServing PtServing;

/* NULL with no error for a job that has no model: that costs one look-up. It borrows its arguments. */
PtServing *pt_serving_new(PtStore *store, const char *project, const char *job, GError **error);
void pt_serving_free(PtServing *serving);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtServing, pt_serving_free)

/* For PtJudgeOptions. All zeros for NULL. */
PtSecondOpinion pt_serving_opinion(PtServing *serving);

/* Scores the finished run that `judge` saw, and removes a model that has no credit left. */
bool pt_serving_settle(PtServing *serving, const PtJudge *judge, bool failed, uint64_t lines, bool *stepped_down,
                       GError **error);
