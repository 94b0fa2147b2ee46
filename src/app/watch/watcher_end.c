/* The end of a watched step: finding its causes, saving it, and telling of it. */
#include "app/watch/watcher_state.h"

static void save(PtWatcher *watcher, const PtWatchEvent *end, bool stopped)
{
    PtRunCause causes[PT_DEFAULT_CAUSES];
    PtStepResult result = {
        .outcome = end->outcome,
        .stopped = stopped,
        .summary = pt_judge_summary(watcher->judge),
        .alert_line = end->alert ? (int64_t)end->alert->line : 0,
        .alert_at = watcher->alert_at,
        .curve = (const PtVerdictPoint *)watcher->curve->data,
        .curve_length = watcher->curve->len,
        .clock = watcher->clock,
        .causes = causes,
        .cause_count = end->causes ? end->causes->count : 0,
    };
    for (size_t i = 0; i < result.cause_count; i++)
        causes[i] = pt_run_cause_of(&end->causes->items[i]);
    g_autoptr(GError) error = NULL;
    if (!pt_recorder_finish(watcher->recorder, &result, &error))
        pt_watcher_report_trouble(watcher, &error, "this run is not stored whole");
}

static void save_own_reading(PtWatcher *watcher, uint64_t lines)
{
    g_autoptr(GError) error = NULL;
    if (watcher->own && !pt_serving_save(watcher->own, watcher->judge, lines, &error))
        pt_watcher_report_trouble(watcher, &error, "the job's own model leaves this run");
}

static void tell_of_end(const PtWatcher *watcher, PtOutcome outcome, bool stopped)
{
    const PtWatcherOptions *options = &watcher->options;
    /* A named step that passes may have others after it, so that is news only after a warning. */
    bool is_news = outcome == PT_OUTCOME_FAIL || stopped ||
                   (outcome != PT_OUTCOME_UNKNOWN && (pt_judge_alert(watcher->judge) || !options->context->step));
    if (options->on_news && watcher->recorder && is_news)
        options->on_news(pt_recorder_run(watcher->recorder)->id, options->data);
}

static PtCauses *find_causes(PtWatcher *watcher)
{
    const PtWatcherOptions *options = &watcher->options;
    g_autoptr(GError) error = NULL;
    g_autoptr(PtCauseLessons) lessons =
        options->store ? pt_cause_lessons_load(options->store, options->context->project, NULL, &error) : NULL;
    pt_watcher_report_trouble(watcher, &error, "causes are ranked without the marks");
    return pt_cause_finder_finish(watcher->finder, lessons, PT_DEFAULT_CAUSES);
}

void pt_watcher_finish(PtWatcher *watcher, PtOutcome outcome, bool stopped, double seconds)
{
    watcher->ending = true;
    pt_watcher_set_clock(watcher, seconds);
    pt_feed_finish(watcher->feed);
    PtClockMark last = {(int64_t)pt_feed_line_count(watcher->feed) + 1, seconds};
    g_array_append_val(watcher->clock, last);

    PtWatchEvent end = pt_watcher_describe(watcher, PT_WATCH_END);
    g_autoptr(PtCauses) causes = NULL;
    g_autoptr(PtPrecedents) precedents = NULL;
    if (outcome == PT_OUTCOME_FAIL)
        causes = find_causes(watcher);
    if (causes && watcher->options.recording.command)
        causes->unfinished = false; /* we saw the command end, so nothing is missing */
    end.outcome = outcome;
    end.causes = causes;
    if (watcher->recorder) {
        save_own_reading(watcher, end.line);
        save(watcher, &end, stopped);
        if (causes && causes->count)
            precedents = pt_precedents_find(watcher->options.store, end.context->project,
                                            pt_recorder_run(watcher->recorder), causes->items, NULL);
    }
    end.precedents = precedents;
    pt_watcher_emit(watcher, &end);
    tell_of_end(watcher, outcome, stopped);
}
