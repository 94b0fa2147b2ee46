/* Jobs' own models in the store: putting one there, withdrawing it, and carrying it to another store. */
#pragma once

#include "logs/study/job_model.h"
#include "store/store.h"

/* Replaces the job's model, with fresh credit. NULL withdraws it. */
bool pt_job_model_store(PtStore *store, const char *project, const char *job, const PtJobModel *model, GError **error);

/* Withdraws the job's model. It is an error if the job never had one. */
bool pt_job_model_forget(PtStore *store, const char *project, const char *job, GError **error);

/* Withdraws the job's model if the default branch's runs have used up its credit. The latest run and `except_id` are
 * left out, as they may yet gain a step. */
bool pt_job_model_review(PtStore *store, const char *project, const char *job, const char *except_id,
                         bool *stepped_down, GError **error);

/* Gives `to` each job's later model or withdrawal, then reviews its models, so merge the runs first. `project` and
 * `job` may be NULL for all. Models judge every branch: take none from a pull request. */
bool pt_job_models_merge(PtStore *to, PtStore *from, const char *project, const char *job, GError **error);

typedef struct {
    char *name;
    int64_t runs, failed, last_run_at;
    int64_t trained_at; /* of its own model; 0 if the built-in one judges it */
} PtJobStanding;

/* PtJobStanding values of the jobs that have runs, the latest to run first. */
GArray *pt_jobs_list(PtStore *store, const char *project, GError **error);
