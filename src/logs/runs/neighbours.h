/* What other runs say of a run: its job on the default branch, its commit's other tries, the size of its pipeline. */
#pragma once

#include "logs/runs/recurrence.h"

/* Sets `main_run` to the job's latest finished run on the default branch that started before `run`, or to NULL. */
bool pt_run_find_previous_on_default(PtStore *store, const PtRun *run, PtRun **main_run, GError **error);

/* Sets `passed` to an earlier named run of the same job and commit that passed, or to NULL. */
bool pt_run_find_earlier_pass(PtStore *store, const PtRun *run, PtRun **passed, GError **error);

/* The run's stored causes, best first, or the lines behind its alert: PtRunCause values that own their text. */
GArray *pt_run_load_causes(PtStore *store, const PtRun *run, GError **error);

/* The most jobs that one of the project's recent commits ran; at least 1. */
bool pt_runs_count_legs(PtStore *store, const char *project, int64_t *legs, GError **error);
