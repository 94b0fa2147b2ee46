/* A job's memory, as a cache of its stored runs. */
#pragma once

#include "base/context.h"
#include "logs/memory/memory.h"
#include "logs/runs/run.h"

/* The memory that a run in `context` is judged by: the default branch's, then its own branch's latest runs.
 * It leaves out the run `except_id` (may be NULL), such as the one being recorded. A new job's is empty. */
PtMemory *pt_history_load(PtStore *store, const PtRunContext *context, const char *except_id, GError **error);

/* The memory as it was before `run`, for explaining a stored run. */
PtMemory *pt_history_before(PtStore *store, const PtRun *run, GError **error);

/* Brings the stored memory of the job's default branch up to date. */
bool pt_history_learn(PtStore *store, const char *project, const char *job, GError **error);
