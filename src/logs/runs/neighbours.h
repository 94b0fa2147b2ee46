/* What other runs say of a run: its job on the default branch, its commit's other tries, the size of its pipeline. */
#pragma once

#include "logs/runs/recurrence.h"

/* Sets `main_run` to the job's latest finished run on the default branch that started before `run`, or to NULL. For a
 * branch, a run of the commit `base`, which may be NULL, goes before any other. */
bool pt_run_find_previous_on_default(PtStore *store, const PtRun *run, const char *base, PtRun **main_run,
                                     GError **error);

/* Sets `previous` to the latest earlier named run of the same job and commit that passed or failed, or to NULL. */
bool pt_run_find_previous_try(PtStore *store, const PtRun *run, PtRun **previous, GError **error);

/* Sets `next` to the first later run of the same job and commit, or to NULL. */
bool pt_run_find_next_try(PtStore *store, const PtRun *run, PtRun **next, GError **error);

/* Counts all steps but the commands that were wrapped as one part of a CI job, and passed. */
bool pt_run_count_unpassed_steps(PtStore *store, const PtRun *run, int64_t *count, GError **error);

/* The most jobs that one of the project's recent commits ran; at least 1. */
bool pt_runs_count_legs(PtStore *store, const char *project, int64_t *legs, GError **error);
