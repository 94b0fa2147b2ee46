/* A job's memory, as a cache of its stored runs. Each branch has its own, called a lineage; the default branch's is
 * "". Loading never writes. */
#pragma once

#include "base/context.h"
#include "logs/memory/memory.h"
#include "logs/runs/run.h"

/* The memory that a run in `context` is judged by: the default branch's, with its own branch's runs as the latest.
 * It leaves out the run `except_id` (may be NULL), the one being recorded. A new job's is empty. */
PtMemory *pt_history_load(PtStore *store, const PtRunContext *context, const char *except_id, GError **error);

/* The same as it was before `run`, for explaining a stored run. */
PtMemory *pt_history_before(PtStore *store, const PtRun *run, GError **error);

/* The memory of one lineage of the run's job alone, as it was before `run`. */
PtMemory *pt_history_lineage_before(PtStore *store, const PtRun *run, const char *lineage, GError **error);

/* The ids of the runs that pt_history_before may read beside the stored memories. With `rebuilt` it does not count on
 * that of the run's own lineage. */
GPtrArray *pt_history_list_sources(PtStore *store, const PtRun *run, bool rebuilt, GError **error);

/* Brings the stored memory of a lineage up to date, in one transaction. That only makes loading cheaper. */
bool pt_history_learn(PtStore *store, const char *project, const char *job, const char *lineage, GError **error);
