#include "logs/study/shelf.h"

#define THE_JOB " WHERE project = ?1 AND job = ?2"
#define UPSERT                                                                                                         \
    "INSERT INTO job_models (project, job, trained_at, data) VALUES (?1, ?2, ?3, ?4) ON CONFLICT (project, job) "
#define SOME_JOBS " WHERE project = coalesce(?1, project) AND job = coalesce(?2, job)"

bool pt_job_model_store(PtStore *store, const char *project, const char *job, const PtJobModel *model, GError **error)
{
    g_autoptr(GBytes) bytes = model ? pt_job_model_encode(model) : NULL;
    /* The row may have come from a machine whose clock is ahead. One more would read as stepping down. */
    return pt_store_execute(store,
                            UPSERT "DO UPDATE SET data = excluded.data, trained_at = CASE WHEN excluded.trained_at > "
                                   "job_models.trained_at + 1 THEN excluded.trained_at "
                                   "ELSE job_models.trained_at + 2 END",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(job), PT_INT(g_get_real_time()), PT_BYTES(bytes)),
                            error);
}

bool pt_job_model_forget(PtStore *store, const char *project, const char *job, GError **error)
{
    int64_t known = 0;
    return pt_store_select_int(store, "SELECT 1 FROM job_models" THE_JOB, PT_VALUES(PT_TEXT(project), PT_TEXT(job)),
                               &known, error) &&
           (known ? pt_job_model_store(store, project, job, NULL, error)
                  : pt_fail(error, PT_ERROR_NOT_FOUND, "'%s' has no model of its own to forget", job));
}

static PtMoment alert_in(PtQuery *query, int column)
{
    return (PtMoment){.raised = pt_query_int(query, column) >= 0, .line = (uint64_t)pt_query_int(query, column)};
}

bool pt_job_model_review(PtStore *store, const char *project, const char *job, const char *except_id,
                         bool *stepped_down, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(
        store,
        "SELECT m.trained_at, r.outcome, g.lines, g.alert_line, g.built_in_alert_line FROM job_models m "
        "JOIN runs r ON r.project = m.project AND r.job = m.job "
        "JOIN run_readings g ON g.project = r.project AND g.run_id = r.id AND g.trained_at = m.trained_at "
        "WHERE m.project = ?1 AND m.job = ?2 AND r.id <> ?3 AND r.lineage = '' AND r.outcome IN ('pass', 'fail') "
        "AND r.complete = 1 AND r.stopped = 0 AND r.steps = g.steps "
        "AND r.started_at < (SELECT max(started_at) FROM runs" THE_JOB " AND lineage = '') ORDER BY r.started_at, r.id",
        PT_VALUES(PT_TEXT(project), PT_TEXT(job), PT_TEXT(except_id)));
    int credit = PT_FIRST_CREDIT;
    int64_t trained_at = 0;
    while (credit > 0 && pt_query_next(query)) {
        trained_at = pt_query_int(query, 0);
        credit = pt_credit_after(credit, g_str_equal(pt_query_text(query, 1), "fail"), (uint64_t)pt_query_int(query, 2),
                                 alert_in(query, 3), alert_in(query, 4));
    }
    if (!pt_query_check(query, error))
        return false;
    g_clear_pointer(&query, pt_query_free);
    *stepped_down = credit <= 0;
    return !*stepped_down ||
           pt_store_execute(store,
                            "UPDATE job_models SET data = NULL, trained_at = ?3 + 1" THE_JOB " AND trained_at = ?3",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(job), PT_INT(trained_at)), error);
}

static bool review_all(PtStore *store, const PtSqlValue *scope, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT project, job FROM job_models" SOME_JOBS " AND data IS NOT NULL", scope);
    while (pt_query_next(query))
        for (int column = 0; column < 2; column++)
            g_ptr_array_add(names, pt_query_copy_text(query, column));
    bool done = pt_query_check(query, error), stepped_down = false;
    for (guint i = 0; done && i < names->len; i += 2)
        done = pt_job_model_review(store, names->pdata[i], names->pdata[i + 1], "", &stepped_down, error);
    return done;
}

bool pt_job_models_merge(PtStore *to, PtStore *from, const char *project, const char *job, GError **error)
{
    const PtSqlValue *scope = PT_VALUES(PT_TEXT(project), PT_TEXT(job));
    g_autoptr(PtQuery) query =
        pt_store_query(from, "SELECT project, job, trained_at, data FROM job_models" SOME_JOBS, scope);
    while (pt_query_next(query)) {
        g_autoptr(GBytes) data = pt_query_copy_bytes(query, 3);
        GBytes *model = data && g_bytes_get_size(data) ? data : NULL;
        if (!pt_store_execute(to,
                              UPSERT "DO UPDATE SET trained_at = excluded.trained_at, data = excluded.data "
                                     "WHERE excluded.trained_at > job_models.trained_at",
                              PT_VALUES(PT_TEXT(pt_query_text(query, 0)), PT_TEXT(pt_query_text(query, 1)),
                                        PT_INT(pt_query_int(query, 2)), PT_BYTES(model)),
                              error))
            return false;
    }
    return pt_query_check(query, error) && review_all(to, scope, error);
}

static void clear_standing(void *standing)
{
    g_free(((PtJobStanding *)standing)->name);
}

GArray *pt_jobs_list(PtStore *store, const char *project, GError **error)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(PtJobStanding));
    g_array_set_clear_func(jobs, clear_standing);
    g_autoptr(PtQuery) query = pt_store_query(
        store,
        "SELECT job, count(*), count(*) FILTER (WHERE outcome = 'fail'), max(started_at), "
        "(SELECT trained_at FROM job_models m WHERE m.project = ?1 AND m.job = runs.job AND data IS NOT NULL) "
        "FROM runs WHERE project = ?1 GROUP BY job ORDER BY 4 DESC, job",
        PT_VALUES(PT_TEXT(project)));
    while (pt_query_next(query)) {
        PtJobStanding job = {pt_query_copy_text(query, 0), pt_query_int(query, 1), pt_query_int(query, 2),
                             pt_query_int(query, 3), pt_query_int(query, 4)};
        g_array_append_val(jobs, job);
    }
    return pt_query_check(query, error) ? g_steal_pointer(&jobs) : NULL;
}
