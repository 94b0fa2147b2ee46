#include "logs/runs/recurrence.h"

#include "logs/runs/run_rows.h"

bool pt_run_set_causes(PtStore *store, const char *project, const char *run_id, const PtRunCause *causes, size_t count,
                       GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    if (!transaction || !pt_store_execute(store, "DELETE FROM run_causes WHERE project = ?1 AND run_id = ?2",
                                          PT_VALUES(PT_TEXT(project), PT_TEXT(run_id)), error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!pt_store_execute(store,
                              "INSERT INTO run_causes (project, run_id, place, signature, line, text) "
                              "VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                              PT_VALUES(PT_TEXT(project), PT_TEXT(run_id), PT_INT(i + 1), PT_INT(causes[i].signature),
                                        PT_INT(causes[i].line), PT_TEXT(causes[i].text)),
                              error))
            return false;
    }
    return pt_transaction_commit(transaction, error);
}

#define WITH_CAUSE                                                                                                     \
    "WHERE (project, id) IN (SELECT project, run_id FROM run_causes WHERE project = ?1 AND signature = ?2 AND place "  \
    "= 1) AND outcome = 'fail' AND started_at <= ?3 AND id <> ?4"

GPtrArray *pt_runs_with_cause(PtStore *store, const char *project, uint64_t signature, const PtRun *before,
                              int64_t limit, int64_t *total, GError **error)
{
    const PtSqlValue *values =
        PT_VALUES(PT_TEXT(project), PT_INT(signature), PT_INT(before ? before->started_at : G_MAXINT64),
                  PT_TEXT(before ? before->id : ""), PT_INT(limit));
    if (total && !pt_store_select_int(store, "SELECT count(*) FROM runs " WITH_CAUSE, values, total, error))
        return NULL;
    return pt_runs_select(store, WITH_CAUSE " ORDER BY started_at DESC, id DESC LIMIT ?5", values, error);
}

bool pt_run_find_passing_rerun(PtStore *store, const PtRun *run, PtRun **rerun, GError **error)
{
    /* A later attempt is a rerun even where no commit is known. Runs from a work tree, which have no name, are not:
     * their commit stays the same while the files are edited. Nor is a run of a request's head alone,
     * since the request may have been tested merged into its target. */
    return pt_runs_select_one(store,
                              "WHERE project = ?1 AND id <> ?2 AND job = ?3 AND outcome = 'pass' AND started_at >= ?4 "
                              "AND name IS NOT NULL AND ((commit_sha = ?5 AND coalesce(pull_request, '') = ?8) "
                              "OR (name = ?6 AND attempt > ?7)) "
                              "ORDER BY started_at, id LIMIT 1",
                              PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_INT(run->started_at),
                                        PT_TEXT(run->name ? run->commit : NULL), PT_TEXT(run->name),
                                        PT_INT(run->attempt), PT_TEXT(run->pull_request ? run->pull_request : "")),
                              rerun, error);
}
