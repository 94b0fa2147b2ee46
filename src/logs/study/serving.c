#include "logs/study/serving.h"

#define THE_JOB " WHERE project = ?1 AND job = ?2"

struct PtServing {
    PtStore *store;
    const char *project, *job;
    int64_t trained_at; /* tells it from a model that replaced it during the run */
    PtJobModel *model;
    PtContentStream *stream;
};

bool pt_job_model_store(PtStore *store, const char *project, const char *job, const PtJobModel *model, GError **error)
{
    if (!model)
        return pt_store_execute(store, "DELETE FROM job_models" THE_JOB, PT_VALUES(PT_TEXT(project), PT_TEXT(job)),
                                error);
    g_autoptr(GBytes) bytes = pt_job_model_encode(model);
    return pt_store_execute(
        store,
        "INSERT INTO job_models (project, job, trained_at, credit, data) VALUES (?1, ?2, ?3, ?4, ?5) "
        "ON CONFLICT (project, job) DO UPDATE "
        "SET trained_at = excluded.trained_at, credit = excluded.credit, data = excluded.data",
        PT_VALUES(PT_TEXT(project), PT_TEXT(job), PT_INT(g_get_real_time()), PT_INT(PT_FIRST_CREDIT), PT_BYTES(bytes)),
        error);
}

PtServing *pt_serving_new(PtStore *store, const char *project, const char *job, GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT trained_at, data FROM job_models" THE_JOB " AND credit > 0",
                       PT_VALUES(PT_TEXT(project), PT_TEXT(job)));
    if (!pt_query_next(query)) {
        pt_query_check(query, error);
        return NULL;
    }
    size_t size = 0;
    const void *blob = pt_query_blob(query, 1, &size);
    g_autoptr(GBytes) bytes = g_bytes_new(blob, size);
    PtJobModel *model = pt_job_model_decode(bytes, error);
    if (!model)
        return NULL;
    PtServing *serving = g_new(PtServing, 1);
    *serving = (PtServing){store, project, job, pt_query_int(query, 0), model, pt_content_stream_new(model->content)};
    return serving;
}

void pt_serving_free(PtServing *serving)
{
    if (!serving)
        return;
    pt_content_stream_free(serving->stream);
    pt_job_model_free(serving->model);
    g_free(serving);
}

static float read_line(const PtLine *line, void *stream)
{
    return pt_content_stream_add(stream, line);
}

PtSecondOpinion pt_serving_opinion(PtServing *serving)
{
    if (!serving)
        return (PtSecondOpinion){0};
    return (PtSecondOpinion){read_line, serving->stream, serving->model->threshold, serving->model->alone};
}

bool pt_serving_settle(PtServing *serving, const PtJudge *judge, bool failed, uint64_t lines, bool *stepped_down,
                       GError **error)
{
    const PtAlert *alert = pt_judge_alert(judge);
    PtMoment served = {.raised = alert != NULL, .line = alert ? alert->line : 0}, built_in = {0};
    built_in.raised = pt_judge_first_opinion(judge, &built_in.line);
    int earned = pt_credit_earned(failed, lines, served, built_in);
    int64_t removed = 0;
    bool done = pt_store_execute(
                    serving->store,
                    "UPDATE job_models SET credit = CASE WHEN credit + ?4 > ?5 THEN ?5 ELSE credit + ?4 END" THE_JOB
                    " AND trained_at = ?3",
                    PT_VALUES(PT_TEXT(serving->project), PT_TEXT(serving->job), PT_INT(serving->trained_at),
                              PT_INT(earned), PT_INT(PT_MOST_CREDIT)),
                    error) &&
                pt_store_select_int(serving->store, "DELETE FROM job_models" THE_JOB " AND credit <= 0 RETURNING 1",
                                    PT_VALUES(PT_TEXT(serving->project), PT_TEXT(serving->job)), &removed, error);
    *stepped_down = removed;
    return done;
}
