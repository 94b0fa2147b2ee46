#include "app/watch/watcher.h"

#include "app/watch/watcher_state.h"
#include "logs/runs/cause_marks.h"
#include "logs/runs/history.h"
#include "logs/runs/mutes.h"
#include "logs/runs/neighbours.h"
#include "logs/study/serving.h"

#include <math.h>

#define PROGRESS_SECONDS 1.0
#define PROGRESS_CHANGE 0.005
#define FLUSH_SECONDS 5.0
#define FOLLOWED_FLUSH_SECONDS 1.0

PtWatchEvent pt_watcher_describe(const PtWatcher *watcher, PtWatchEventKind kind)
{
    return (PtWatchEvent){
        .kind = kind,
        .context = watcher->options.context,
        .run_id = watcher->recorder ? pt_recorder_run(watcher->recorder)->id : NULL,
        .line = watcher->feed ? pt_feed_line_count(watcher->feed) : 0,
        .seconds = watcher->seconds,
        .probability = watcher->judge ? pt_judge_probability(watcher->judge) : NAN,
        .threshold = watcher->judge ? pt_judge_threshold(watcher->judge) : NAN,
        .alert = watcher->alert_at ? pt_judge_alert(watcher->judge) : NULL,
        /* Without a store nothing would remember to spare the next run. */
        .may_cancel = watcher->recorder && watcher->memory && pt_memory_may_cancel(watcher->memory),
    };
}

void pt_watcher_emit(const PtWatcher *watcher, const PtWatchEvent *event)
{
    watcher->options.on_event(event, watcher->options.data);
}

void pt_watcher_report_trouble(PtWatcher *watcher, GError **error, const char *consequence)
{
    if (*error && !watcher->troubled) {
        g_autofree char *message = g_strconcat((*error)->message, "; ", consequence, NULL);
        PtWatchEvent event = pt_watcher_describe(watcher, PT_WATCH_TROUBLE);
        event.trouble = message;
        watcher->troubled = true;
        pt_watcher_emit(watcher, &event);
    }
    g_clear_error(error);
}

static void extend_curve(PtWatcher *watcher, uint64_t line)
{
    double probability = pt_judge_probability(watcher->judge);
    pt_curve_extend(watcher->curve, (PtVerdictPoint){(int64_t)line, (float)watcher->seconds, (float)probability});
}

static void tell_of_stored(PtWatcher *watcher)
{
    if (!watcher->options.on_stored || !watcher->recorder)
        return;
    const PtRun *run = pt_recorder_run(watcher->recorder);
    PtStoredStep step = {.run_id = run->id,
                         .step = run->steps + 1,
                         .alerted = watcher->alert_at,
                         .seconds = watcher->seconds,
                         .probability = pt_judge_probability(watcher->judge),
                         .curve = watcher->curve};
    watcher->followed = watcher->options.on_stored(&step, watcher->options.data);
}

static void store_alert(PtWatcher *watcher)
{
    const PtAlert *alert = pt_judge_alert(watcher->judge);
    PtRunCause lines[PT_ALERT_LINES];
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; alert->kind == PT_EVIDENCE_LINE && i < alert->line_count; i++) {
        g_ptr_array_add(texts, g_utf8_make_valid(alert->lines[i].text, -1));
        lines[i] = (PtRunCause){.line = (int64_t)alert->lines[i].number, .text = texts->pdata[i]};
    }
    PtStepResult so_far = {
        .alert_line = (int64_t)alert->line,
        .alert_at = watcher->alert_at,
        .curve = (const PtVerdictPoint *)watcher->curve->data,
        .curve_length = watcher->curve->len,
        .causes = lines,
        .cause_count = texts->len,
    };
    g_autoptr(GError) error = NULL;
    if (!pt_recorder_note_alert(watcher->recorder, &so_far, &error))
        pt_watcher_report_trouble(watcher, &error, "the warning is not stored yet");
    tell_of_stored(watcher);
}

static void set_news_threshold(PtWatcher *watcher)
{
    const PtWatcherOptions *options = &watcher->options;
    int64_t legs = options->legs;
    if (!legs)
        pt_runs_count_legs(options->store, options->context->project, &legs, NULL);
    watcher->news_threshold = legs > 1 ? pt_live_threshold(watcher->memory, options->false_alarms / (double)legs) : 0;
}

static void tell_of_alert(PtWatcher *watcher)
{
    double peak = fmax(pt_summary_shape(pt_judge_summary(watcher->judge))->peak, pt_judge_probability(watcher->judge));
    if (peak <= watcher->news_threshold || watcher->ending)
        return;
    watcher->news_threshold = INFINITY;
    store_alert(watcher);
    watcher->options.on_news(pt_recorder_run(watcher->recorder)->id, watcher->options.data);
}

static void raise_alert(PtWatcher *watcher)
{
    uint64_t line = pt_judge_alert(watcher->judge)->line;
    extend_curve(watcher, line);
    if (watcher->options.on_news && watcher->memory)
        set_news_threshold(watcher);
    /* A step that is over needs no forecast. */
    if (watcher->ending || (watcher->recorder && pt_recorder_run(watcher->recorder)->alert_at))
        return;
    watcher->alert_at = g_get_real_time();
    PtWatchEvent event = pt_watcher_describe(watcher, PT_WATCH_ALERT);
    event.line = line;
    /* A server that follows the job reads the alert from the store on hearing of it. */
    bool store_first = watcher->options.recording.provisional;
    if (watcher->recorder && store_first)
        store_alert(watcher);
    pt_watcher_emit(watcher, &event);
    if (watcher->recorder && !store_first)
        store_alert(watcher);
}

static void record_text(const char *bytes, size_t size, void *data)
{
    PtWatcher *watcher = data;
    if (watcher->recorder)
        pt_recorder_write(watcher->recorder, bytes, size);
}

static void judge_lines(const PtLine *lines, size_t count, void *data)
{
    PtWatcher *watcher = data;
    pt_clock_note(watcher->clock, (PtClockMark){(int64_t)lines->number, watcher->seconds});
    pt_judge_prefetch(watcher->judge, lines, count);
    for (size_t i = 0; i < count; i++)
        if (pt_judge_line(watcher->judge, &lines[i]))
            raise_alert(watcher);
    extend_curve(watcher, lines[count - 1].number);
    pt_cause_finder_feed(lines, count, watcher->finder);
}

static void join_history(PtWatcher *watcher)
{
    const PtWatcherOptions *options = &watcher->options;
    const PtRunContext *context = options->context;
    g_autoptr(GError) error = NULL;
    watcher->recorder = pt_recorder_new(options->store, context, &options->recording, &error);
    if (!watcher->recorder) {
        pt_watcher_report_trouble(watcher, &error, "this run is not stored");
        if (!options->recording.provisional)
            return;
    }
    char own_id[PT_RUN_ID_LENGTH + 1]; /* of a followed job that records itself */
    pt_run_make_id(context->project, context->job, context->run, context->attempt, own_id);
    watcher->memory = pt_history_load(options->store, context,
                                      watcher->recorder ? pt_recorder_run(watcher->recorder)->id : own_id, &error);
    if (watcher->memory)
        watcher->muted = pt_mutes_load_patterns(options->store, context->project, context->job, &error);
    pt_watcher_report_trouble(watcher, &error, "this run is judged without the job's history");
    if (watcher->recorder)
        watcher->own = pt_serving_new(options->store, options->mirror, pt_recorder_run(watcher->recorder), &error);
    pt_watcher_report_trouble(watcher, &error, "the built-in model judges this run");
}

static bool start_analysis(PtWatcher *watcher, const char *const *muted, GError **error)
{
    PtJudgeOptions judging = {
        .model = watcher->options.live_model,
        .memory = watcher->memory,
        .earlier = watcher->recorder ? pt_recorder_earlier_summary(watcher->recorder) : NULL,
        .false_alarms = watcher->options.false_alarms,
        .muted = muted,
        .second = pt_serving_opinion(watcher->own),
    };
    PtCauseOptions finding = {
        .model = watcher->options.cause_model, .memory = watcher->memory, .muted = muted, .failed = true};
    pt_judge_free(watcher->judge);
    watcher->judge = pt_judge_new(&judging, error);
    watcher->finder = watcher->judge ? pt_cause_finder_new(&finding, error) : NULL;
    return watcher->finder;
}

PtWatcher *pt_watcher_new(const PtWatcherOptions *options)
{
    PtWatcher *watcher = g_new0(PtWatcher, 1);
    watcher->options = *options;
    watcher->news_threshold = INFINITY;
    watcher->curve = g_array_new(FALSE, FALSE, sizeof(PtVerdictPoint));
    watcher->clock = g_array_new(FALSE, FALSE, sizeof(PtClockMark));
    if (options->store)
        join_history(watcher);

    g_autoptr(GError) error = NULL;
    if (!start_analysis(watcher, (const char *const *)watcher->muted, &error))
        start_analysis(watcher, NULL, NULL);
    pt_watcher_report_trouble(watcher, &error, "no line is muted");
    watcher->feed = pt_feed_new(options->redactor, record_text, judge_lines, watcher);

    extend_curve(watcher, 0);
    watcher->last_progress = g_array_index(watcher->curve, PtVerdictPoint, 0);
    PtWatchEvent event = pt_watcher_describe(watcher, PT_WATCH_START);
    pt_watcher_emit(watcher, &event);
    tell_of_stored(watcher);
    return watcher;
}

void pt_watcher_free(PtWatcher *watcher)
{
    if (!watcher)
        return;
    pt_feed_free(watcher->feed);
    pt_cause_finder_free(watcher->finder);
    pt_judge_free(watcher->judge);
    pt_serving_free(watcher->own);
    pt_recorder_free(watcher->recorder);
    pt_memory_free(watcher->memory);
    g_strfreev(watcher->muted);
    g_array_unref(watcher->curve);
    g_array_unref(watcher->clock);
    g_free(watcher);
}

void pt_watcher_set_clock(PtWatcher *watcher, double seconds)
{
    watcher->seconds = seconds;
    if (pt_judge_tick(watcher->judge, seconds))
        raise_alert(watcher);
}

void pt_watcher_feed(PtWatcher *watcher, PtChannel channel, const void *bytes, size_t size, double seconds)
{
    pt_watcher_set_clock(watcher, seconds);
    pt_feed_write(watcher->feed, channel, bytes, size);
    tell_of_alert(watcher);
}

static void report_progress(PtWatcher *watcher)
{
    PtWatchEvent event = pt_watcher_describe(watcher, PT_WATCH_PROGRESS);
    if (event.seconds - watcher->last_progress.seconds < PROGRESS_SECONDS ||
        fabs(event.probability - watcher->last_progress.probability) < PROGRESS_CHANGE)
        return;
    watcher->last_progress = (PtVerdictPoint){(int64_t)event.line, (float)event.seconds, (float)event.probability};
    pt_watcher_emit(watcher, &event);
}

/* Seen from outside, a job's time passes only in its silences, so the wall clock sets the pace. */
static void show_from_outside(PtWatcher *watcher)
{
    PtWatchEvent event = pt_watcher_describe(watcher, PT_WATCH_PROGRESS);
    int64_t now = g_get_monotonic_time();
    if ((double)(now - watcher->shown_at) < PROGRESS_SECONDS * G_USEC_PER_SEC ||
        ((int64_t)event.line == watcher->last_progress.line &&
         fabs(event.probability - watcher->last_progress.probability) < PROGRESS_CHANGE))
        return;
    watcher->shown_at = now;
    watcher->last_progress = (PtVerdictPoint){(int64_t)event.line, (float)event.seconds, (float)event.probability};
    PtStepResult so_far = {.curve = (const PtVerdictPoint *)watcher->curve->data, .curve_length = watcher->curve->len};
    if (watcher->recorder && watcher->alert_at)
        store_alert(watcher);
    else if (watcher->recorder)
        pt_recorder_note_alert(watcher->recorder, &so_far, NULL); /* the next one, or the end, makes up for it */
    pt_watcher_emit(watcher, &event);
}

void pt_watcher_tick(PtWatcher *watcher, double seconds)
{
    pt_watcher_set_clock(watcher, seconds);
    for (PtChannel channel = 0; channel < PT_CHANNEL_COUNT; channel++) {
        PtLine line;
        if (pt_feed_peek(watcher->feed, channel, &line) && pt_judge_unfinished(watcher->judge, &line))
            raise_alert(watcher);
    }
    extend_curve(watcher, pt_feed_line_count(watcher->feed));
    if (watcher->options.recording.provisional)
        show_from_outside(watcher);
    else
        report_progress(watcher);
    tell_of_alert(watcher);

    /* A tick later, since another thread does the storing. */
    if (watcher->flushed)
        tell_of_stored(watcher);
    double pause = watcher->followed ? FOLLOWED_FLUSH_SECONDS : FLUSH_SECONDS;
    watcher->flushed = watcher->recorder && seconds - watcher->last_flush >= pause;
    if (watcher->flushed) {
        watcher->last_flush = seconds;
        pt_recorder_flush(watcher->recorder);
    }
}
