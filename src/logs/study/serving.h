/* A job's own model at work on one step of a run. It goes on from where the step before left it. */
#pragma once

#include "logs/runs/run.h"
#include "logs/study/job_model.h"

typedef struct PtServing PtServing;

/* `run` is as it stood before this step; it and `store` are borrowed. NULL with no error for a job that has no model,
 * which costs one look-up, and for a run of which the model missed a step. A model that steps down now is an error.
 * A `mirror` holds only some of the job's runs, so it leaves that decision to its server. */
PtServing *pt_serving_new(PtStore *store, bool mirror, const PtRun *run, GError **error);
void pt_serving_free(PtServing *serving);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtServing, pt_serving_free)

/* For PtJudgeOptions. All zeros for NULL. */
PtSecondOpinion pt_serving_opinion(PtServing *serving);

/* Stores what `judge` made of the finished step and its `lines`, for the next step and for the model's credit. */
bool pt_serving_save(const PtServing *serving, const PtJudge *judge, uint64_t lines, GError **error);
