#include "logs/study/serving.h"

#include "logs/study/shelf.h"

#define NO_ALERT (-1)

struct PtServing {
    PtStore *store;
    const PtRun *run;
    int64_t trained_at; /* tells it from a model that replaced it during the run */
    PtJobModel *model;
    PtContentStream *stream;
    int64_t lines, alert_line, built_in_alert_line; /* of the earlier steps */
};

static bool load_model(PtServing *serving, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(
        serving->store, "SELECT trained_at, data FROM job_models WHERE project = ?1 AND job = ?2 AND data IS NOT NULL",
        PT_VALUES(PT_TEXT(serving->run->project), PT_TEXT(serving->run->job)));
    if (!pt_query_next(query)) {
        pt_query_check(query, error);
        return false;
    }
    serving->trained_at = pt_query_int(query, 0);
    g_autoptr(GBytes) bytes = pt_query_copy_bytes(query, 1);
    serving->model = pt_job_model_decode(bytes, error);
    serving->stream = serving->model ? pt_content_stream_new(serving->model->content) : NULL;
    return serving->stream;
}

static bool has_credit(const PtServing *serving, GError **error)
{
    const PtRun *run = serving->run;
    bool stepped_down = false;
    return *run->lineage ||
           (pt_job_model_review(serving->store, run->project, run->job, run->id, &stepped_down, error) &&
            (!stepped_down || pt_fail(error, PT_ERROR_UNAVAILABLE, "the job's own model has stopped winning")));
}

static bool resume(PtServing *serving, GError **error)
{
    const PtRun *run = serving->run;
    g_autoptr(PtQuery) query = pt_store_query(
        serving->store,
        "SELECT lines, alert_line, built_in_alert_line, state FROM run_readings "
        "WHERE project = ?1 AND run_id = ?2 AND trained_at = ?3 AND steps = ?4",
        PT_VALUES(PT_TEXT(run->project), PT_TEXT(run->id), PT_INT(serving->trained_at), PT_INT(run->steps)));
    if (!pt_query_next(query)) {
        pt_query_check(query, error);
        return false;
    }
    serving->lines = pt_query_int(query, 0);
    serving->alert_line = pt_query_int(query, 1);
    serving->built_in_alert_line = pt_query_int(query, 2);
    g_autoptr(GBytes) state = pt_query_copy_bytes(query, 3);
    PtReader in = pt_reader_of_bytes(state);
    pt_content_stream_load(serving->stream, &in);
    return pt_reader_done(&in) ||
           pt_fail(error, PT_ERROR_CORRUPT, "what the job's own model kept of the earlier steps is damaged");
}

PtServing *pt_serving_new(PtStore *store, bool mirror, const PtRun *run, GError **error)
{
    g_autoptr(PtServing) serving = g_new(PtServing, 1);
    *serving = (PtServing){store, run, .alert_line = NO_ALERT, .built_in_alert_line = NO_ALERT};
    bool serves =
        load_model(serving, error) && (run->steps ? resume(serving, error) : mirror || has_credit(serving, error));
    return serves ? g_steal_pointer(&serving) : NULL;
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
    /* As within one step, it reads no further once the run has had its warning. */
    return (PtSecondOpinion){serving->run->alert_at ? NULL : read_line, serving->stream, serving->model->threshold,
                             serving->model->alone};
}

static int64_t first_alert(const PtServing *serving, int64_t earlier, bool raised, uint64_t line)
{
    return earlier == NO_ALERT && raised ? serving->lines + (int64_t)line : earlier;
}

bool pt_serving_save(const PtServing *serving, const PtJudge *judge, uint64_t lines, GError **error)
{
    const PtRun *run = serving->run;
    const PtAlert *alert = pt_judge_alert(judge);
    uint64_t built_in_line = 0;
    bool built_in_raised = pt_judge_first_opinion(judge, &built_in_line);
    GByteArray *out = g_byte_array_new();
    pt_content_stream_save(serving->stream, out);
    g_autoptr(GBytes) state = g_byte_array_free_to_bytes(out);
    return pt_store_execute(
        serving->store,
        "INSERT INTO run_readings (project, run_id, trained_at, steps, lines, alert_line, built_in_alert_line, state) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (project, run_id) DO UPDATE SET "
        "trained_at = ?3, steps = ?4, lines = ?5, alert_line = ?6, built_in_alert_line = ?7, state = ?8",
        PT_VALUES(PT_TEXT(run->project), PT_TEXT(run->id), PT_INT(serving->trained_at), PT_INT(run->steps + 1),
                  PT_INT(serving->lines + (int64_t)lines),
                  PT_INT(first_alert(serving, serving->alert_line, alert, alert ? alert->line : 0)),
                  PT_INT(first_alert(serving, serving->built_in_alert_line, built_in_raised, built_in_line)),
                  PT_BYTES(state)),
        error);
}
