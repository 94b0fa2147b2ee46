/* The rows of stored runs, for code that writes its own SQL about them. */
#pragma once

#include "logs/memory/summary.h"
#include "logs/runs/run.h"

/* The project and id of a run, as the parameters ?1 and ?2. */
#define PT_RUN_KEY(run) PT_TEXT((run)->project), PT_TEXT((run)->id)

/* A condition on the table `runs`, given the time. A step is lost once it has not been heard of for two minutes if it
 * is streamed, and else a day after it began. */
#define PT_RUN_IS_LIVE(now)                                                                                            \
    "runs.outcome = 'unknown' AND runs.complete = 0 AND (SELECT 1 FROM run_steps s WHERE s.project = runs.project "    \
    "AND s.run_id = runs.id AND s.ended_at = 0 AND s.complete = 0 AND CASE WHEN heard_at > 0 "                         \
    "THEN heard_at + 120000000 ELSE s.started_at + 86400000000 END > " now " LIMIT 1) = 1"

/* PtRun pointers from the table `runs`. `rest` is the query from WHERE on. */
GPtrArray *pt_runs_select(PtStore *store, const char *rest, const PtSqlValue *values, GError **error);

/* The first of those, or NULL in `run` if there is none. */
bool pt_runs_select_one(PtStore *store, const char *rest, const PtSqlValue *values, PtRun **run, GError **error);

/* Sets `run` to the one with that whole id, or to NULL. */
bool pt_run_load(PtStore *store, const char *project, const char *id, PtRun **run, GError **error);

/* Whether `text` has the shape that pt_run_make_id gives. */
bool pt_is_run_id(const char *text);

/* Sets `summary` to NULL if the run has none that this program can read. */
bool pt_run_load_summary(PtStore *store, const char *project, const char *id, PtSummary **summary, GError **error);

/* Call in the transaction that changes a run's outcome or steps. It decides anew whether the run teaches, drops a
 * memory that learned it as it was, and counts it anew. */
bool pt_run_review_lesson(PtStore *store, const PtRun *run, GError **error);

/* The lesson of a run that no memory has learned, as SQL over its row. */
#define PT_RUN_FRESH_LESSON                                                                                            \
    "CASE WHEN stopped = 1 OR (complete = 1 AND outcome IN ('pass', 'fail')) THEN 'waiting' ELSE 'none' END"

/* Queues the counting of a run that `store` holds and has not counted. */
bool pt_run_queue_count(PtBatch *batch, PtStore *store, const PtRun *run, GError **error);

/* PT_ERROR_BUSY once the job's own record has displaced the run's provisional one. Call in the writing transaction. */
bool pt_run_check_provisional(PtStore *store, const PtRun *run, GError **error);

/* Whether the run's one step is a provisional one. */
bool pt_run_is_provisional(PtStore *store, const char *project, const char *id, bool *provisional, GError **error);

/* The only way to remove a run, since its tallies must go with it. */
bool pt_run_delete(PtStore *store, const char *project, const char *id, GError **error);

GBytes *pt_curve_encode(const PtVerdictPoint *points, size_t count);
