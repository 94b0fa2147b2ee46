#include "logs/runs/lost.h"

#include "logs/runs/run_rows.h"

#define SILENT "ended_at = 0 AND heard_at > 0 AND heard_at < ?3"

static bool close_run(PtStore *store, const PtRun *run, int64_t silent_since, bool *closed, GError **error)
{
    const PtSqlValue *values = PT_VALUES(PT_RUN_KEY(run), PT_INT(silent_since));
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    int64_t heard_at = 0;
    /* It decides again, since lines may have come meanwhile. */
    if (!transaction ||
        !pt_store_select_int(store,
                             "UPDATE run_steps SET ended_at = heard_at WHERE project = ?1 AND run_id = ?2 AND " SILENT
                             " RETURNING heard_at",
                             values, &heard_at, error))
        return false;
    *closed = heard_at > 0;
    return !*closed || (pt_store_execute(store, "UPDATE runs SET ended_at = ?3 WHERE project = ?1 AND id = ?2",
                                         PT_VALUES(PT_RUN_KEY(run), PT_INT(heard_at)), error) &&
                        pt_run_review_lesson(store, run, error) && pt_transaction_commit(transaction, error));
}

GPtrArray *pt_runs_close_lost(PtStore *store, const char *project, int64_t silent_since, GError **error)
{
    g_autoptr(GPtrArray) runs = pt_runs_select(
        store,
        "WHERE project = ?1 AND outcome = ?2 AND EXISTS (SELECT 1 FROM run_steps WHERE project = ?1 AND run_id = "
        "runs.id AND " SILENT ")",
        PT_VALUES(PT_TEXT(project), PT_TEXT(pt_outcome_name(PT_OUTCOME_UNKNOWN)), PT_INT(silent_since)), error);
    for (guint i = runs ? runs->len : 0; i-- > 0;) {
        bool closed = false;
        if (!close_run(store, runs->pdata[i], silent_since, &closed, error))
            return NULL;
        if (!closed)
            g_ptr_array_remove_index_fast(runs, i);
    }
    return g_steal_pointer(&runs);
}
