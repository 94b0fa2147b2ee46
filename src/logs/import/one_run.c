/* Reading, redacting and compressing need no turn, so a log's text is held until the job's earlier runs are analysed.
 * Only a log too long to hold waits for its turn and then streams. */
#include "logs/import/one_run.h"

#include "base/redact.h"
#include "base/slice.h"
#include "logs/line/source.h"

#include <xxhash.h>

enum {
    MOST_HELD_BYTES = 32 << 20
};

typedef struct {
    const PtImporter *importer;
    const PtImportTask *task;
    PtRecorder *recorder;
    GString *held;
    bool has_turn;
    bool stopped;       /* by `watch --cancel`, which the CI system reports as a failure */
    PtScanner *scanner; /* this and the next two exist once the turn has come */
    PtJudge *judge;
    PtCauseFinder *finder;
    PtCauses *causes;
    GArray *curve; /* PtVerdictPoint */
    int64_t bytes;
    GError *failure; /* of the store, not of the log */
} Reading;

static void analyse_lines(const PtLine *lines, size_t count, void *data)
{
    Reading *reading = data;
    const PtRunShape *shape = pt_summary_shape(pt_judge_summary(reading->judge));
    for (size_t i = 0; i < count; i++) {
        if (lines[i].flags & PT_LINE_RUNNER)
            reading->stopped |=
                pt_slice_starts((PtSlice){lines[i].text, lines[i].text + lines[i].text_length}, PT_STOP_NOTICE);
        pt_judge_line(reading->judge, &lines[i]);
        pt_curve_extend(reading->curve, (PtVerdictPoint){(int64_t)lines[i].number, (float)shape->seconds,
                                                         (float)pt_judge_probability(reading->judge)});
    }
    if (reading->finder)
        pt_cause_finder_feed(lines, count, reading->finder);
}

static void take_turn(Reading *reading)
{
    if (reading->has_turn)
        return;
    PtImportJob *job = reading->task->job;
    pt_import_job_await(job, reading->task->turn);
    reading->has_turn = true;

    const PtMemory *memory = pt_import_job_memory(job, pt_recorder_run(reading->recorder), &reading->failure);
    PtJudgeOptions judging = {.model = reading->importer->live_model,
                              .memory = memory,
                              .false_alarms = PT_DEFAULT_FALSE_ALARMS,
                              .muted = pt_import_job_mutes(job),
                              .stored = true};
    PtCauseOptions finding = {
        .model = reading->importer->cause_model, .memory = memory, .muted = judging.muted, .failed = true};
    if (!memory || !(reading->judge = pt_judge_new(&judging, &reading->failure)) ||
        (reading->task->entry->outcome == PT_OUTCOME_FAIL &&
         !(reading->finder = pt_cause_finder_new(&finding, &reading->failure))))
        return;
    reading->scanner = pt_scanner_new(analyse_lines, reading);
    pt_scanner_feed(reading->scanner, reading->held->str, reading->held->len);
}

static void take_text(const char *bytes, size_t size, void *data)
{
    Reading *reading = data;
    reading->bytes += (int64_t)size;
    pt_recorder_write(reading->recorder, bytes, size);
    if (reading->held->len + size > MOST_HELD_BYTES)
        take_turn(reading);
    if (!reading->has_turn)
        g_string_append_len(reading->held, bytes, (gssize)size);
    else if (reading->scanner)
        pt_scanner_feed(reading->scanner, bytes, size);
}

static bool read_log(Reading *reading, PtSource *source, PtRedactor *redactor, GError **error)
{
    const char *bytes = NULL;
    for (size_t size = 1; size && !reading->failure;) {
        if (!pt_source_read(source, &bytes, &size, error))
            return false;
        if (size)
            pt_redactor_feed(redactor, bytes, size, take_text, reading);
    }
    pt_redactor_finish(redactor, take_text, reading);
    take_turn(reading);
    if (reading->failure)
        return false;
    pt_scanner_finish(reading->scanner);
    if (reading->finder)
        reading->causes =
            pt_cause_finder_finish(reading->finder, pt_import_job_lessons(reading->task->job), PT_DEFAULT_CAUSES);
    return true;
}

/* Another day's log may have the same file name, so a run with no name of its own is known by its text too. */
static char *name_run(const PtManifestEntry *entry, GError **error)
{
    if (!entry->unnamed)
        return g_strdup(entry->run);
    g_autoptr(PtSource) source = pt_log_open(entry->path, error);
    if (!source)
        return NULL;
    XXH3_state_t *state = XXH3_createState();
    XXH3_64bits_reset(state);
    const char *bytes = NULL;
    size_t size = 0;
    bool readable;
    while ((readable = pt_source_read(source, &bytes, &size, error)) && size)
        XXH3_64bits_update(state, bytes, size);
    uint32_t hash = (uint32_t)XXH3_64bits_digest(state);
    XXH3_freeState(state);
    return readable ? g_strdup_printf("%s@%08x", entry->run, hash) : NULL;
}

/* The CI system knows how the whole job ended; the wrapper saw only some steps. */
static bool adopt_outcome(PtStore *store, const PtRun *run, PtOutcome outcome, GError **error)
{
    return outcome == PT_OUTCOME_UNKNOWN || outcome == run->outcome ||
           pt_run_set_outcome(store, run, outcome, PT_OUTCOME_FROM_IMPORT, error);
}

/* Sets `reading->failure` where the store is at fault, else `error`. */
static PtImportResult record(Reading *reading, GError **error)
{
    const PtImportOptions *options = reading->importer->options;
    const PtManifestEntry *entry = reading->task->entry;
    PtStore *store = reading->importer->store;
    g_autofree char *name = name_run(entry, error);
    if (!name)
        return PT_IMPORT_UNREADABLE;
    g_autoptr(PtRun) stored = NULL;
    if (!pt_run_look_up(store, options->project, entry->job, name, entry->attempt, &stored, &reading->failure))
        return PT_IMPORT_FAILED;
    if (stored && stored->complete)
        return adopt_outcome(store, stored, entry->outcome, &reading->failure) ? PT_IMPORT_ALREADY_STORED
                                                                               : PT_IMPORT_FAILED;

    g_autoptr(PtSource) source =
        options->open_log ? options->open_log(entry, options->data) : pt_log_open(entry->path, error);
    if (!source && stored && !adopt_outcome(store, stored, entry->outcome, &reading->failure))
        return PT_IMPORT_FAILED;
    if (!source)
        return options->open_log ? PT_IMPORT_PASSED_OVER : PT_IMPORT_UNREADABLE;
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    PtRunContext context = {.project = (char *)options->project,
                            .job = entry->job,
                            .branch = reading->task->branch,
                            .default_branch = (char *)options->default_branch,
                            .commit = entry->commit,
                            .run = name,
                            .attempt = entry->attempt,
                            .pull_request = entry->pull_request,
                            .source_branch = (char *)entry->source_branch,
                            .url = entry->url};
    PtRecorderOptions recording = options->recording;
    recording.imported = true;
    recording.started_at = reading->task->started_at;
    if (!(reading->recorder = pt_recorder_new(store, &context, &recording, &reading->failure)))
        return PT_IMPORT_FAILED;
    if (read_log(reading, source, redactor, error))
        return PT_IMPORT_STORED;
    if (!reading->failure && !stored)
        pt_recorder_discard(reading->recorder, &reading->failure);
    return PT_IMPORT_UNREADABLE;
}

static bool finish(const Reading *reading, GError **error)
{
    const PtManifestEntry *entry = reading->task->entry;
    PtRunCause causes[PT_DEFAULT_CAUSES];
    PtStepResult result = {
        .outcome = entry->outcome,
        .stopped = reading->stopped && entry->outcome != PT_OUTCOME_PASS,
        .ended_at = entry->ended_at,
        .summary = pt_judge_summary(reading->judge),
        .curve = (const PtVerdictPoint *)reading->curve->data,
        .curve_length = reading->curve->len,
        .causes = causes,
        .cause_count = reading->causes ? reading->causes->count : 0,
    };
    for (size_t i = 0; i < result.cause_count; i++)
        causes[i] = pt_run_cause_of(&reading->causes->items[i]);
    const PtAlert *alert = pt_judge_alert(reading->judge);
    if (alert) {
        result.alert_line = (int64_t)alert->line;
        result.alert_at =
            reading->task->started_at + (alert->seconds < G_MAXINT32 ? (int64_t)(alert->seconds * G_USEC_PER_SEC) : 0);
    }
    double seconds = pt_summary_shape(result.summary)->seconds;
    if (!result.ended_at && seconds > 0 && seconds < G_MAXINT32)
        result.ended_at = reading->task->started_at + (int64_t)(seconds * G_USEC_PER_SEC);
    return pt_recorder_finish(reading->recorder, &result, error);
}

PtImportResult pt_import_one_run(const PtImporter *importer, const PtImportTask *task, int64_t *bytes, GError **error)
{
    g_autoptr(GString) held = g_string_new(NULL);
    g_autoptr(GArray) curve = g_array_new(FALSE, FALSE, sizeof(PtVerdictPoint));
    Reading reading = {.importer = importer, .task = task, .held = held, .curve = curve};
    PtImportResult result = record(&reading, error);
    bool analysed = result == PT_IMPORT_STORED;

    g_clear_pointer(&reading.finder, pt_cause_finder_free);
    pt_import_job_await(task->job, task->turn);
    pt_import_job_end_turn(task->job, task->lineage, analysed ? pt_judge_summary(reading.judge) : NULL,
                           reading.stopped ? PT_OUTCOME_CANCELLED : task->entry->outcome);
    if (analysed)
        finish(&reading, &reading.failure);

    g_clear_pointer(&reading.causes, pt_causes_free);
    g_clear_pointer(&reading.scanner, pt_scanner_free);
    g_clear_pointer(&reading.judge, pt_judge_free);
    pt_recorder_free(reading.recorder);
    *bytes = reading.bytes;
    if (!reading.failure)
        return result;
    g_clear_error(error);
    g_propagate_error(error, reading.failure);
    return PT_IMPORT_FAILED;
}
