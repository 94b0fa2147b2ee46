#include "logs/runs/recurrence.h"

#include "logs/runs/run_rows.h"
#include "logs/runs/tallies.h"

PtRunCause pt_run_cause_of(const PtCause *cause)
{
    return (PtRunCause){cause->signature,           (int64_t)cause->line,      cause->text,
                        (int64_t)cause->first_line, (int64_t)cause->last_line, cause->source_file,
                        cause->source_line,         cause->confidence,         cause->reasons};
}

bool pt_run_set_causes(PtStore *store, const char *project, const char *run_id, const PtRunCause *causes, size_t count,
                       GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    if (!transaction || !pt_store_execute(store, "DELETE FROM run_causes WHERE project = ?1 AND run_id = ?2",
                                          PT_VALUES(PT_TEXT(project), PT_TEXT(run_id)), error))
        return false;
    for (const PtRunCause *cause = causes; count--; cause++) {
        g_autofree char *reasons = cause->reasons ? g_strjoinv("\n", cause->reasons) : NULL;
        if (!pt_store_execute(store,
                              "INSERT INTO run_causes (project, run_id, place, signature, line, text, first_line, "
                              "last_line, source_file, source_line, confidence, reasons) "
                              "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
                              PT_VALUES(PT_TEXT(project), PT_TEXT(run_id), PT_INT(cause - causes + 1),
                                        PT_INT(cause->signature), PT_INT(cause->line), PT_TEXT(cause->text),
                                        PT_INT(cause->first_line), PT_INT(cause->last_line),
                                        PT_TEXT(cause->source_file), PT_INT(cause->source_line),
                                        PT_REAL(cause->confidence), PT_TEXT(reasons)),
                              error))
            return false;
    }
    return pt_run_recount(store, project, run_id, error) && pt_transaction_commit(transaction, error);
}

static void clear_cause(void *data)
{
    PtRunCause *cause = data;
    g_free((char *)cause->text);
    g_free((char *)cause->source_file);
    g_strfreev(cause->reasons);
}

GArray *pt_run_load_causes(PtStore *store, const PtRun *run, GError **error)
{
    g_autoptr(GArray) causes = g_array_new(FALSE, FALSE, sizeof(PtRunCause));
    g_array_set_clear_func(causes, clear_cause);
    g_autoptr(PtQuery) query =
        pt_store_query(store,
                       "SELECT signature, line, text, first_line, last_line, source_file, source_line, confidence, "
                       "reasons FROM run_causes WHERE project = ?1 AND run_id = ?2 ORDER BY place",
                       PT_VALUES(PT_RUN_KEY(run)));
    while (pt_query_next(query)) {
        PtRunCause cause = {
            .signature = (uint64_t)pt_query_int(query, 0),
            .line = pt_query_int(query, 1),
            .text = g_strdup(pt_query_text(query, 2)),
            .first_line = pt_query_int(query, 3),
            .last_line = pt_query_int(query, 4),
            .source_file = pt_query_copy_text(query, 5),
            .source_line = (unsigned)pt_query_int(query, 6),
            .confidence = pt_query_real(query, 7),
            .reasons = g_strsplit(pt_query_text(query, 8), "\n", -1),
        };
        g_array_append_val(causes, cause);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&causes) : NULL;
}

#define WITH_CAUSE "FROM run_tallies WHERE project = ?1 AND signature = ?2 AND started_at <= ?3 AND run_id <> ?4"

GPtrArray *pt_runs_with_cause(PtStore *store, const char *project, uint64_t signature, const PtRun *before,
                              int64_t limit, int64_t *total, GError **error)
{
    const PtSqlValue *values =
        PT_VALUES(PT_TEXT(project), PT_INT(signature), PT_INT(before ? before->started_at : G_MAXINT64),
                  PT_TEXT(before ? before->id : ""), PT_INT(limit));
    if (total && !pt_store_select_int(store, "SELECT count(*) " WITH_CAUSE, values, total, error))
        return NULL;
    return pt_runs_select(store,
                          "WHERE (project, id) IN (SELECT project, run_id " WITH_CAUSE
                          " ORDER BY started_at DESC, run_id DESC LIMIT ?5) ORDER BY started_at DESC, id DESC",
                          values, error);
}

GArray *pt_recurrences_find(PtStore *store, const char *project, int64_t since, int64_t limit, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(
        store,
        "SELECT signature, count(*), min(started_at) FROM run_tallies WHERE project = ?1 AND signature IS NOT NULL "
        "AND started_at >= ?2 GROUP BY signature HAVING count(*) > 1 ORDER BY 2 DESC, 3 DESC, 1 LIMIT ?3",
        PT_VALUES(PT_TEXT(project), PT_INT(since), PT_INT(limit)));
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(PtRecurrence));
    while (pt_query_next(query)) {
        PtRecurrence one = {(uint64_t)pt_query_int(query, 0), pt_query_int(query, 1), pt_query_int(query, 2)};
        g_array_append_val(found, one);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&found) : NULL;
}

#define LATER_PASS(condition)                                                                                          \
    "WHERE project = ?1 AND id <> ?2 AND job = ?3 AND outcome = 'pass' AND started_at >= ?4 AND " condition            \
    " ORDER BY started_at + 0, id LIMIT 1"

bool pt_run_find_passing_rerun(PtStore *store, const PtRun *run, PtRun **rerun, GError **error)
{
    /* A later attempt is a rerun even where no commit is known. Runs from a work tree, which have no name, are not:
     * their commit stays the same while the files are edited. Nor is a run of a request's head alone,
     * since the request may have been tested merged into its target. */
    const PtSqlValue *values =
        PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_INT(run->started_at), PT_TEXT(run->name ? run->commit : NULL),
                  PT_TEXT(run->name), PT_INT(run->attempt), PT_TEXT(run->pull_request ? run->pull_request : ""));
    g_autoptr(PtRun) attempt = NULL;
    if (!pt_runs_select_one(store, LATER_PASS("name = ?6 AND attempt > ?7"), values, &attempt, error) ||
        !pt_runs_select_one(store,
                            LATER_PASS("commit_sha = ?5 AND name IS NOT NULL AND coalesce(pull_request, '') = ?8"),
                            values, rerun, error))
        return false;
    if (attempt && (!*rerun || attempt->started_at < (*rerun)->started_at)) {
        pt_run_free(*rerun);
        *rerun = g_steal_pointer(&attempt);
    }
    return true;
}
