#include "logs/runs/recorder.h"

#include "logs/runs/history.h"
#include "logs/runs/log_writer.h"
#include "logs/runs/run_rows.h"

#include <string.h>

struct PtRecorder {
    PtStore *store;
    PtRun *run;
    int step;
    bool imported, provisional;
    PtRetention retention;
    PtSummary *earlier_summary;
    PtLogWriter *log;
};

/* What a run's steps add up to. */
typedef struct {
    PtOutcome outcome;
    bool complete, stopped;
    int64_t steps, ended_at, alert_line, alert_at;
    int64_t lines_before; /* the recorder's own step */
    bool failed_before;
} Totals;

/* The first step that fails or is cancelled decides: what follows it is cleaning up. */
static PtOutcome join_outcomes(PtOutcome so_far, PtOutcome step)
{
    return so_far == PT_OUTCOME_FAIL || so_far == PT_OUTCOME_CANCELLED || step == PT_OUTCOME_PASS ? so_far : step;
}

static bool add_up_steps(const PtRecorder *recorder, Totals *totals, GError **error)
{
    *totals = (Totals){.outcome = PT_OUTCOME_PASS, .complete = true};
    g_autoptr(PtQuery) query =
        pt_store_query(recorder->store,
                       "SELECT step, outcome, complete, stopped, ended_at, lines, alert_line, alert_at "
                       "FROM run_steps WHERE project = ?1 AND run_id = ?2 ORDER BY step",
                       PT_VALUES(PT_RUN_KEY(recorder->run)));
    for (int64_t lines = 0; pt_query_next(query); lines += pt_query_int(query, 5)) {
        if (pt_query_int(query, 0) == recorder->step) {
            totals->lines_before = lines;
            totals->failed_before = totals->outcome == PT_OUTCOME_FAIL;
        }
        PtOutcome outcome = PT_OUTCOME_UNKNOWN;
        pt_outcome_parse(pt_query_text(query, 1), &outcome);
        totals->outcome = join_outcomes(totals->outcome, outcome);
        totals->complete = totals->complete && pt_query_int(query, 2);
        totals->stopped = totals->stopped || pt_query_int(query, 3);
        totals->ended_at = MAX(totals->ended_at, pt_query_int(query, 4));
        totals->steps++;
        if (!totals->alert_at && pt_query_int(query, 7)) {
            totals->alert_line = lines + pt_query_int(query, 6);
            totals->alert_at = pt_query_int(query, 7);
        }
    }
    if (!pt_query_check(query, error))
        return false;
    return totals->steps || pt_fail(error, PT_ERROR_NOT_FOUND, "%s: the run was pruned while it was being recorded",
                                    pt_store_path(recorder->store));
}

static bool update_run(const PtRecorder *recorder, Totals *totals, GError **error)
{
    return add_up_steps(recorder, totals, error) &&
           pt_store_execute(recorder->store,
                            "UPDATE runs SET outcome = CASE WHEN outcome_source = 0 THEN ?3 ELSE outcome END, "
                            "complete = ?4, stopped = ?5, steps = ?6, ended_at = ?7, alert_line = ?8, alert_at = ?9 "
                            "WHERE project = ?1 AND id = ?2",
                            PT_VALUES(PT_RUN_KEY(recorder->run), PT_TEXT(pt_outcome_name(totals->outcome)),
                                      PT_INT(totals->complete), PT_INT(totals->stopped), PT_INT(totals->steps),
                                      PT_INT(totals->ended_at), PT_INT(totals->alert_line), PT_INT(totals->alert_at)),
                            error) &&
           pt_run_review_lesson(recorder->store, recorder->run, error);
}

/* An import replaces what an interrupted recording left, and any recording replaces a provisional one. A wrapped step
 * reopens a run that was marked. */
static bool reopen_run(PtStore *store, const PtSqlValue *key, const PtRecorderOptions *options, GError **error)
{
    bool displaces = false;
    g_autoptr(PtRun) stored = NULL;
    if (!pt_run_is_provisional(store, key[0].text, key[1].text, &displaces, error) ||
        (options->provisional && !pt_run_load(store, key[0].text, key[1].text, &stored, error)) ||
        (stored && stored->steps && !pt_run_check_provisional(store, stored, error)))
        return false;
    if (!options->imported && !options->provisional && !displaces)
        return pt_store_execute(store, "UPDATE runs SET outcome_source = 0 WHERE project = ?1 AND id = ?2", key, error);
    return pt_store_execute(store, "DELETE FROM run_steps WHERE project = ?1 AND run_id = ?2", key, error) &&
           pt_store_execute(store, "DELETE FROM run_summaries WHERE project = ?1 AND run_id = ?2", key, error) &&
           pt_store_execute(
               store,
               "UPDATE runs SET steps = 0, lines = 0, bytes = 0, stored_bytes = 0, alert_line = 0, alert_at = 0, "
               "branch = coalesce(?6, branch), "
               "lineage = CASE WHEN ?6 IS NULL THEN lineage ELSE ?7 END, commit_sha = coalesce(?8, commit_sha), "
               "pull_request = coalesce(?9, pull_request) WHERE project = ?1 AND id = ?2",
               key, error);
}

static bool begin_step(PtRecorder *recorder, const PtRunContext *context, const PtRecorderOptions *options,
                       GError **error)
{
    PtStore *store = recorder->store;
    char id[PT_RUN_ID_LENGTH + 1];
    if (options->run_id)
        g_strlcpy(id, options->run_id, sizeof id);
    else
        pt_run_make_id(context->project, context->job, context->run, context->attempt, id);
    int64_t now = g_get_real_time();
    int64_t started_at = options->started_at ? options->started_at : now;
    const PtSqlValue *values =
        PT_VALUES(PT_TEXT(context->project), PT_TEXT(id), PT_TEXT(context->job), PT_TEXT(context->run),
                  PT_INT(MAX(context->attempt, 1)), PT_TEXT(context->branch), PT_TEXT(pt_context_lineage(context)),
                  PT_TEXT(context->commit), PT_TEXT(context->pull_request), PT_TEXT(context->url), PT_INT(started_at),
                  PT_INT(now), PT_TEXT(context->source_branch));

    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    if (!transaction || !reopen_run(store, values, options, error) ||
        !pt_store_execute(store,
                          "INSERT INTO runs (project, id, job, name, attempt, branch, lineage, commit_sha, "
                          "pull_request, url, started_at, stored_at, source_branch) "
                          "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) ON CONFLICT DO NOTHING",
                          values, error) ||
        !pt_run_load(store, context->project, id, &recorder->run, error) ||
        !pt_run_load_summary(store, context->project, id, &recorder->earlier_summary, error))
        return false;

    recorder->step = recorder->run->steps + 1;
    Totals totals;
    return pt_store_execute(store,
                            "INSERT INTO run_steps (project, run_id, step, name, command, started_at, provisional) "
                            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
                            PT_VALUES(PT_RUN_KEY(recorder->run), PT_INT(recorder->step), PT_TEXT(context->step),
                                      PT_TEXT(options->command), PT_INT(started_at), PT_INT(options->provisional)),
                            error) &&
           update_run(recorder, &totals, error) && pt_transaction_commit(transaction, error);
}

PtRecorder *pt_recorder_new(PtStore *store, const PtRunContext *context, const PtRecorderOptions *options,
                            GError **error)
{
    g_autoptr(PtRecorder) recorder = g_new0(PtRecorder, 1);
    recorder->store = store;
    recorder->imported = options->imported;
    recorder->provisional = options->provisional;
    recorder->retention = options->retention ? *options->retention : PT_RETENTION_DEFAULT;
    if (!begin_step(recorder, context, options, error))
        return NULL;
    recorder->log = pt_log_writer_new(store, recorder->run, recorder->step,
                                      options->max_log_bytes ? options->max_log_bytes : PT_DEFAULT_MAX_LOG_BYTES);
    if (options->provisional)
        pt_log_writer_make_provisional(recorder->log);
    return g_steal_pointer(&recorder);
}

const PtRun *pt_recorder_run(const PtRecorder *recorder)
{
    return recorder->run;
}

const PtSummary *pt_recorder_earlier_summary(const PtRecorder *recorder)
{
    return recorder->earlier_summary;
}

void pt_recorder_write(PtRecorder *recorder, const void *bytes, size_t size)
{
    pt_log_writer_write(recorder->log, bytes, size);
}

void pt_recorder_flush(PtRecorder *recorder)
{
    pt_log_writer_flush(recorder->log);
}

/* Reads the run's summary anew, since steps that run side by side may have added to it. */
static bool append_summary(const PtRecorder *recorder, const PtSummary *step, GError **error)
{
    const PtRun *run = recorder->run;
    g_autoptr(PtSummary) joined = NULL;
    if (!recorder->imported && !pt_run_load_summary(recorder->store, run->project, run->id, &joined, error))
        return false;
    if (joined)
        pt_summary_append(joined, step);
    g_autoptr(GBytes) blob = pt_summary_encode(joined ? joined : step);
    return pt_store_execute(recorder->store,
                            "INSERT INTO run_summaries (project, run_id, data) VALUES (?1, ?2, ?3) "
                            "ON CONFLICT (project, run_id) DO UPDATE SET data = excluded.data",
                            PT_VALUES(PT_RUN_KEY(run), PT_BYTES(blob)), error) &&
           pt_store_execute(recorder->store,
                            "UPDATE runs SET stored_bytes = stored_bytes + ?3 WHERE project = ?1 AND id = ?2",
                            PT_VALUES(PT_RUN_KEY(run), PT_INT(g_bytes_get_size(blob))), error);
}

static bool end_step(const PtRecorder *recorder, const PtStepResult *result, GError **error)
{
    g_autoptr(GBytes) curve = pt_curve_encode(result->curve, result->curve_length);
    g_autoptr(GBytes) clock =
        result->clock ? g_bytes_new_static(result->clock->data, result->clock->len * sizeof(PtClockMark)) : NULL;
    int64_t ended_at = result->ended_at || recorder->imported ? result->ended_at : g_get_real_time();
    return pt_store_execute(
        recorder->store,
        "UPDATE run_steps SET outcome = ?4, stopped = ?5, complete = ?6, ended_at = ?7, "
        "alert_line = ?8, alert_at = ?9, curve = ?10, clock = ?11 "
        "WHERE project = ?1 AND run_id = ?2 AND step = ?3",
        PT_VALUES(PT_RUN_KEY(recorder->run), PT_INT(recorder->step), PT_TEXT(pt_outcome_name(result->outcome)),
                  PT_INT(result->stopped), PT_INT(result->summary && !recorder->provisional), PT_INT(ended_at),
                  PT_INT(result->alert_line), PT_INT(result->alert_at), PT_BYTES(curve), PT_BYTES(clock)),
        error);
}

static bool store_causes(const PtRecorder *recorder, const PtStepResult *result, const Totals *totals, GError **error)
{
    if (!result->cause_count || totals->failed_before)
        return true;
    g_autofree PtRunCause *causes = g_memdup2(result->causes, result->cause_count * sizeof *causes);
    for (size_t i = 0; i < result->cause_count; i++) {
        causes[i].line += totals->lines_before;
        causes[i].first_line += causes[i].first_line ? totals->lines_before : 0;
        causes[i].last_line += causes[i].last_line ? totals->lines_before : 0;
    }
    return pt_run_set_causes(recorder->store, recorder->run->project, recorder->run->id, causes, result->cause_count,
                             error);
}

bool pt_run_note_alert(PtStore *store, PtRun *run, int step, const PtStepResult *so_far, GError **error)
{
    const PtRecorder *recorder = &(PtRecorder){.store = store, .run = run, .step = step};
    g_autoptr(GBytes) curve = pt_curve_encode(so_far->curve, so_far->curve_length);
    g_autoptr(PtTransaction) transaction = pt_store_begin(recorder->store, error);
    Totals totals;
    return transaction &&
           pt_store_execute(recorder->store,
                            "UPDATE run_steps SET alert_line = ?4, alert_at = ?5, curve = ?6 "
                            "WHERE project = ?1 AND run_id = ?2 AND step = ?3",
                            PT_VALUES(PT_RUN_KEY(recorder->run), PT_INT(recorder->step), PT_INT(so_far->alert_line),
                                      PT_INT(so_far->alert_at), PT_BYTES(curve)),
                            error) &&
           update_run(recorder, &totals, error) && store_causes(recorder, so_far, &totals, error) &&
           pt_transaction_commit(transaction, error);
}

static PtTransaction *begin_writing(const PtRecorder *recorder, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(recorder->store, error);
    return transaction && (!recorder->provisional || pt_run_check_provisional(recorder->store, recorder->run, error))
               ? g_steal_pointer(&transaction)
               : NULL;
}

bool pt_recorder_note_alert(PtRecorder *recorder, const PtStepResult *so_far, GError **error)
{
    pt_log_writer_settle(recorder->log);
    g_autoptr(PtTransaction) transaction = begin_writing(recorder, error);
    return transaction && pt_run_note_alert(recorder->store, recorder->run, recorder->step, so_far, error) &&
           pt_transaction_commit(transaction, error);
}

static bool store_result(PtRecorder *recorder, const PtStepResult *result, GError **error)
{
    g_autoptr(PtTransaction) transaction = begin_writing(recorder, error);
    Totals totals;
    return transaction && end_step(recorder, result, error) && add_up_steps(recorder, &totals, error) &&
           pt_log_writer_commit(recorder->log, error) &&
           (!result->summary || append_summary(recorder, result->summary, error)) &&
           update_run(recorder, &totals, error) && store_causes(recorder, result, &totals, error) &&
           pt_transaction_commit(transaction, error);
}

bool pt_recorder_finish(PtRecorder *recorder, const PtStepResult *result, GError **error)
{
    const PtRun *run = recorder->run;
    if (!pt_log_writer_end(recorder->log, error) || !store_result(recorder, result, error))
        return false;
    return recorder->imported || (pt_history_learn(recorder->store, run->project, run->job, run->lineage, error) &&
                                  pt_runs_trim(recorder->store, run->project, run->job, &recorder->retention, error));
}

bool pt_recorder_discard(PtRecorder *recorder, GError **error)
{
    g_clear_pointer(&recorder->log, pt_log_writer_free);
    return pt_run_delete(recorder->store, recorder->run->project, recorder->run->id, error);
}

void pt_recorder_free(PtRecorder *recorder)
{
    if (!recorder)
        return;
    pt_log_writer_free(recorder->log);
    g_clear_pointer(&recorder->earlier_summary, pt_summary_free);
    pt_run_free(recorder->run);
    g_free(recorder);
}
