#include "app/watch/analyser.h"

#include "app/watch/beacon.h"
#include "app/watch/descriptors.h"
#include "app/watch/ending.h"
#include "app/watch/hook.h"
#include "app/watch/masks.h"
#include "app/watch/notifier.h"
#include "app/watch/report.h"
#include "app/watch/uplink.h"
#include "base/text.h"
#include "logs/runs/aliases.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    EVENTS_PATIENCE_MS = 1000,
    HOOK_PATIENCE_MS = 100,
    VERDICT_SECONDS = 4,
    PRECEDENTS_SECONDS = 1, /* the end of a failed job waits for them */
    JOB_NAME_WIDTH = 100,
    COMMAND_WIDTH = 1000
};

typedef struct {
    const PtAnalyserOptions *options;
    int replies;
    int events;
    PtRedactor *redactor;
    PtHook *hook;
    PtNotifier *notifier;
    PtUplink *uplink;
    PtBeacon *beacon;
    PtLiveModel *live_model;
    PtCauseModel *cause_model;
} Analyser;

static void say(const Analyser *analyser, const GString *lines)
{
    pt_descriptor_write(analyser->replies, lines->str, lines->len, -1);
}

static void say_trouble(const Analyser *analyser, const char *message)
{
    g_autofree char *redacted = pt_redact(analyser->redactor, message, -1);
    g_autoptr(GString) line = g_string_new(NULL);
    pt_watch_event_render(&(PtWatchEvent){.kind = PT_WATCH_TROUBLE, .trouble = redacted}, line);
    say(analyser, line);
}

/* Clears `error`. */
static void warn(const Analyser *analyser, GError **error, const char *consequence)
{
    g_autofree char *message = g_strconcat((*error)->message, "; ", consequence, NULL);
    say_trouble(analyser, message);
    g_clear_error(error);
}

int pt_analyser_open_events(const char *path, GError **error)
{
    pt_descriptors_reserve_standard();
    int fd = g_str_equal(path, "-")
                 ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                 : open(path, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    if (fd < 0)
        pt_error_set_errno(error, "cannot write events to %s", path);
    return fd;
}

/* One write a line, so that watchers can share a file. */
static void write_event(Analyser *analyser, const PtWatchEvent *event)
{
    g_autoptr(json_t) json = pt_watch_event_to_json(event);
    g_autofree char *text = json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    if (pt_descriptor_write(analyser->events, line, strlen(line), EVENTS_PATIENCE_MS))
        return;
    g_autoptr(GError) error = NULL;
    pt_error_set_errno(&error, "cannot write events");
    warn(analyser, &error, "no more follow");
    pt_descriptor_close(&analyser->events);
}

static void act_on_alert(Analyser *analyser, const PtWatchEvent *event)
{
    const PtAnalyserOptions *options = analyser->options;
    g_autoptr(GError) error = NULL;
    if (options->on_alert && !(analyser->hook = pt_hook_start(options->on_alert, event, &error)))
        warn(analyser, &error, "the --on-alert command did not run");
    if (!options->cancel)
        return;

    g_autoptr(GString) reply = g_string_new(NULL);
    if (event->may_cancel)
        g_string_append_c(reply, PT_REPLY_CANCEL);
    else
        g_string_append_printf(reply, "portent: this run goes to its end, since %s\n",
                               event->run_id ? "the last one was cancelled" : "the store cannot note a cancellation");
    say(analyser, reply);
}

static void handle_event(const PtWatchEvent *event, void *data)
{
    Analyser *analyser = data;
    bool shadow = analyser->options->shadow;
    if (!shadow || event->kind == PT_WATCH_TROUBLE) {
        g_autoptr(GString) lines = g_string_new(NULL);
        pt_watch_event_render(event, lines);
        say(analyser, lines);
    }
    if (analyser->events >= 0)
        write_event(analyser, event);
    if (event->kind == PT_WATCH_ALERT && !shadow)
        act_on_alert(analyser, event);
    if (event->kind == PT_WATCH_END && analyser->beacon && event->run_id)
        pt_beacon_tell_of_end(analyser->beacon, event->context->project, event->run_id);
}

static void collect_hook(Analyser *analyser, int wait_ms)
{
    if (!analyser->hook)
        return;
    g_autoptr(GString) lines = g_string_new(NULL);
    if (pt_hook_collect(analyser->hook, wait_ms, analyser->redactor, lines))
        g_clear_pointer(&analyser->hook, pt_hook_free);
    say(analyser, lines);
}

static void start_notifier(Analyser *analyser)
{
    const PtAnalyserOptions *options = analyser->options;
    if (!options->delivery.channels->len || options->shadow)
        return;
    g_autofree char *folder = g_get_current_dir();
    PtVerdictOptions verdicts = {options->context, analyser->cause_model, options->models, folder, NULL};
    g_autoptr(GError) error = NULL;
    if (!(analyser->notifier = pt_notifier_start(options->store_path, &verdicts, &options->delivery, &error)))
        warn(analyser, &error, "none is sent");
}

static void handle_news(const char *run_id, void *analyser)
{
    pt_notifier_send(((Analyser *)analyser)->notifier, run_id);
}

static void collect_notifier(const Analyser *analyser, void (*collect)(PtNotifier *notifier, GString *out))
{
    if (!analyser->notifier)
        return;
    g_autoptr(GString) lines = g_string_new(NULL);
    collect(analyser->notifier, lines);
    say(analyser, lines);
}

/* While it lives, code that lacks one of the team's records asks the server, for at most `seconds`. */
static PtTeam *join_team(const Analyser *analyser, double seconds)
{
    PtTeamOptions options = *analyser->options->team;
    options.seconds = seconds;
    options.warn = NULL;
    return pt_team_new(&options, NULL); /* it fails where the store does, which is told */
}

/* Returns the team if its server answers. */
static PtTeam *start_uplink(Analyser *analyser, const PtRunContext *context, PtInbox *inbox)
{
    g_autoptr(GError) error = NULL;
    if (!(analyser->uplink = pt_uplink_start(&(PtSenderOptions){analyser->options->team, context}, &error))) {
        warn(analyser, &error, "the next command sends this run");
        return NULL;
    }
    return pt_uplink_await_memory(analyser->uplink, inbox) ? join_team(analyser, PRECEDENTS_SECONDS) : NULL;
}

static bool handle_stored(const PtStoredStep *step, void *data)
{
    const Analyser *analyser = data;
    if (analyser->uplink)
        pt_uplink_send(analyser->uplink, step);
    return analyser->uplink ||
           (analyser->beacon && pt_beacon_tell_of_step(analyser->beacon, analyser->options->context->project, step));
}

static void collect_uplink(const Analyser *analyser, char *(*collect)(PtUplink *uplink))
{
    g_autofree char *trouble = analyser->uplink ? collect(analyser->uplink) : NULL;
    if (trouble)
        say_trouble(analyser, trouble);
}

static void analyse(Analyser *analyser, PtWatcher *watcher, PtInbox *inbox)
{
    const PtAnalyserOptions *options = analyser->options;
    g_autofree char *bytes = g_malloc(PT_FRAME_MAX_LENGTH);
    PtJobEnd end = {0};
    PtOutcome outcome = PT_OUTCOME_UNKNOWN; /* as it stays if the relay is killed */
    double seconds = 0;
    for (PtFrame frame; pt_inbox_next(inbox, &frame, bytes);) {
        seconds = frame.seconds;
        if (frame.kind == PT_FRAME_END) {
            memcpy(&end, bytes, sizeof end);
            outcome = pt_job_end_outcome(&end, *options->command, options->outcome);
            break;
        }
        if (frame.kind == PT_FRAME_TICK) {
            pt_watcher_tick(watcher, seconds);
            collect_hook(analyser, 0);
            collect_notifier(analyser, pt_notifier_collect);
            collect_uplink(analyser, pt_uplink_collect);
        } else {
            PtChannel channel = frame.kind == PT_FRAME_STDERR ? PT_CHANNEL_STDERR : PT_CHANNEL_STDOUT;
            pt_watcher_feed(watcher, channel, bytes, frame.length, seconds);
        }
    }
    pt_watcher_finish(watcher, outcome, end.cancelled, seconds);
    collect_hook(analyser, HOOK_PATIENCE_MS);
    collect_notifier(analyser, pt_notifier_finish);
    collect_uplink(analyser, pt_uplink_finish);
}

/* The command, or where the log comes from. */
static char *describe_source(const Analyser *analyser)
{
    const PtAnalyserOptions *options = analyser->options;
    g_autofree char *source = *options->command ? g_strjoinv(" ", (char **)options->command)
                                                : g_path_get_basename(options->follow ? options->follow : "stdin");
    g_autofree char *redacted = pt_redact(analyser->redactor, source, -1);
    return pt_text_safe(redacted, -1, COMMAND_WIDTH);
}

static bool load_models(Analyser *analyser, const char *const *paths, GError **error)
{
    analyser->live_model = pt_live_model_load(paths, error);
    analyser->cause_model = analyser->live_model ? pt_cause_model_load(paths, error) : NULL;
    if (!analyser->cause_model)
        g_clear_pointer(&analyser->live_model, pt_live_model_free);
    return analyser->cause_model;
}

static void choose_models(Analyser *analyser)
{
    g_autoptr(GError) error = NULL;
    if (load_models(analyser, analyser->options->models, &error))
        return;
    warn(analyser, &error, "the built-in models serve instead");
    if (!load_models(analyser, NULL, NULL))
        g_error("the built-in models do not load");
}

/* It opens the store, so nothing may fork after it. */
static void watch_step(Analyser *analyser, PtRunContext context, const PtRecorderOptions *recording, PtInbox *inbox)
{
    const PtAnalyserOptions *options = analyser->options;
    g_autoptr(GError) error = NULL;
    g_autoptr(PtStore) store = pt_store_open(options->store_path, PT_STORE_CREATE, &error);
    if (!store)
        warn(analyser, &error, "this run is not stored");
    g_autoptr(PtBeacon) beacon = options->team ? NULL : pt_beacon_new(options->store_path);
    analyser->beacon = beacon;
    g_autofree char *aliased = store ? pt_alias_resolve(store, context.project, context.job, NULL) : NULL;
    context.job = aliased ? aliased : context.job;
    PtWatcherOptions watching = {
        .store = store,
        .mirror = options->team != NULL,
        .context = &context,
        .live_model = analyser->live_model,
        .cause_model = analyser->cause_model,
        .redactor = analyser->redactor,
        .recording = *recording,
        .false_alarms = options->false_alarms,
        .on_event = handle_event,
        .on_news = analyser->notifier ? handle_news : NULL,
        .legs = options->legs,
        .on_stored = handle_stored,
        .data = analyser,
    };
    g_autoptr(PtWatcher) watcher = pt_watcher_new(&watching);
    analyse(analyser, watcher, inbox);
}

void pt_analyser_main(int frames, int replies, void *data)
{
    const PtAnalyserOptions *options = data;
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    G_GNUC_UNUSED g_autoptr(PtMasks) masks = pt_masks_open(redactor);
    Analyser analyser = {.options = options, .replies = replies, .events = options->events, .redactor = redactor};

    choose_models(&analyser);
    PtTeam *notifier_team = options->team ? join_team(&analyser, VERDICT_SECONDS) : NULL;
    bool joined = notifier_team;
    start_notifier(&analyser);
    pt_team_free(notifier_team);

    g_autofree char *source = describe_source(&analyser);
    g_autofree char *default_job = pt_text_safe(source, -1, JOB_NAME_WIDTH);
    PtRunContext context = *options->context;
    /* Only this redactor knows what earlier steps masked. */
    g_autofree char *job = pt_redact(redactor, context.job ? context.job : default_job, -1);
    g_autofree char *step = context.step ? pt_redact(redactor, context.step, -1) : NULL;
    context.job = job;
    context.step = step;

    PtRecorderOptions recording = options->recording;
    recording.command = *options->command ? source : NULL;
    if (!recording.started_at)
        recording.started_at = g_get_real_time();
    g_auto(PtInbox) inbox = {.frames = frames};
    G_GNUC_UNUSED g_autoptr(PtTeam) team = joined ? start_uplink(&analyser, &context, &inbox) : NULL;
    watch_step(&analyser, context, &recording, &inbox);
    pt_hook_free(analyser.hook);
    pt_cause_model_free(analyser.cause_model);
    pt_live_model_free(analyser.live_model);
}
