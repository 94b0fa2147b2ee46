#include "app/ci/outside.h"
#include "app/watch/relay.h"
#include "app/watch/signals.h"
#include "base/units.h"
#include "cli/command.h"
#include "cli/notify.h"
#include "cli/remote.h"
#include "cli/storage.h"
#include "cli/team.h"
#include "cli/warn.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_OF_SIGNAL = 128
};

static const PtOption options[] = {
    {.name = "follow",
     .kind = PT_OPTION_FILE,
     .value_name = "FILE",
     .help = "Read this log as it grows",
     .letter = 'f'},
    {.name = "pid", .kind = PT_OPTION_INTEGER, .value_name = "PID", .help = "Stop following when this process ends"},
    {.name = "idle",
     .kind = PT_OPTION_TEXT,
     .value_name = "TIME",
     .help = "Stop following after this long without new text"},
    {.name = "poll",
     .kind = PT_OPTION_TEXT,
     .value_name = "TIME",
     .help = "How often to ask for the log at a URL",
     .fallback = "3s"},
    {.name = "outcome",
     .kind = PT_OPTION_TEXT,
     .value_name = "RESULT",
     .help = "How the run ended: pass, fail or cancelled"},
    {.name = "false-alarms",
     .kind = PT_OPTION_TEXT,
     .value_name = "SHARE",
     .help = "The share of passing runs that may get a warning",
     .fallback = "1%",
     .setting = true},
    {.name = "shadow", .kind = PT_OPTION_FLAG, .help = "Record and learn, but neither print nor act", .setting = true},
    {.name = "events",
     .kind = PT_OPTION_FILE,
     .value_name = "FILE",
     .help = "Append events as JSON lines; - is standard output",
     .setting = true},
    {.name = "on-alert",
     .kind = PT_OPTION_TEXT,
     .value_name = "COMMAND",
     .help = "Run this shell command at the warning",
     .setting = true},
    {.name = "cancel", .kind = PT_OPTION_FLAG, .help = "Stop the command at the warning", .setting = true},
    {.name = "legs",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "The pipeline's jobs, which share the budget for --notify; counted in the store if not given",
     .setting = true},
    PT_RECORDING_OPTIONS,
    {0},
};

static bool read_source(PtCall *call, PtRelayOptions *relay, GError **error)
{
    relay->command = pt_call_arguments(call);
    relay->follow = pt_call_text(call, "follow");
    relay->until_pid = (pid_t)pt_call_integer(call, "pid");
    if (*relay->command && relay->follow)
        return pt_fail(error, PT_ERROR_USAGE, "give a command or --follow, not both");
    if (!relay->follow && (pt_call_given(call, "idle") || relay->until_pid))
        return pt_fail(error, PT_ERROR_USAGE, "--pid and --idle need --follow");
    if (!*relay->command && !relay->follow && isatty(STDIN_FILENO))
        return pt_fail(error, PT_ERROR_USAGE, "watch needs a command, a pipe or --follow FILE");
    return pt_call_duration(call, "idle", &relay->idle_seconds, error);
}

/* Clears `error`. A bad setting must not cost the job. */
static void forgive(GError **error)
{
    if (*error)
        pt_cli_warn("%s (ignored)", (*error)->message);
    g_clear_error(error);
}

static void read_settings(PtCall *call, PtAnalyserOptions *analyser, PtRetention *retention)
{
    g_autoptr(GError) error = NULL;
    if (!pt_call_share(call, "false-alarms", &analyser->false_alarms, &error))
        analyser->false_alarms = PT_DEFAULT_FALSE_ALARMS;
    forgive(&error);

    pt_call_recording(call, &analyser->recording, retention, &error);
    forgive(&error);

    pt_call_delivery(call, &analyser->delivery, &error);
    forgive(&error);

    const char *events = pt_call_text(call, "events");
    analyser->events = events && *events ? pt_analyser_open_events(events, &error) : -1;
    forgive(&error);

    const char *outcome = pt_call_text(call, "outcome");
    if (outcome && !pt_outcome_parse(outcome, &analyser->outcome))
        pt_cli_warn("--outcome: expected pass, fail or cancelled, not \"%s\" (ignored)", outcome);
    if (pt_call_flag(call, "cancel") && !*analyser->command)
        pt_cli_warn("--cancel needs a command to stop (ignored)");
}

static void print_lines(const char *lines, G_GNUC_UNUSED void *data)
{
    fputs(lines, stderr);
}

static bool watch_address(PtCall *call, const PtAnalyserOptions *analyser, GError **error)
{
    PtOutsideOptions outside = {.address = *analyser->command,
                                .naming = pt_call_ci_naming(call, true),
                                .analyser = *analyser,
                                .say = print_lines,
                                .warn = pt_cli_warn_of};
    if (analyser->command[1])
        return pt_fail(error, PT_ERROR_USAGE, "give the options before the address");
    if (analyser->cancel)
        pt_cli_warn("--cancel needs a command to stop (ignored)");
    outside.analyser.cancel = false;
    if (analyser->team) /* so that the finished run, which is imported, is sent too */
        pt_store_free(pt_call_open_store(call, PT_STORE_CREATE, NULL, NULL));
    PtOutcome outcome = PT_OUTCOME_UNKNOWN;
    if (!pt_call_duration(call, "poll", &outside.poll_seconds, error) ||
        !pt_watch_from_outside(&outside, &outcome, error))
        return false;
    pt_call_set_status(call, outcome != PT_OUTCOME_PASS);
    return true;
}

static bool run(PtCall *call, GError **error)
{
    PtRelayOptions relay = {.analyse = pt_analyser_main};
    if (!read_source(call, &relay, error))
        return false;

    PtRetention retention;
    PtAnalyserOptions analyser = {
        .store_path = pt_call_store_path(call),
        .context = pt_call_context(call),
        .models = pt_call_list(call, "model"),
        .command = relay.command,
        .follow = relay.follow,
        .on_alert = pt_call_text(call, "on-alert"),
        .cancel = pt_call_flag(call, "cancel") && *relay.command,
        .legs = pt_call_integer(call, "legs"),
        .shadow = pt_call_flag(call, "shadow"),
    };
    read_settings(call, &analyser, &retention);
    G_GNUC_UNUSED g_autoptr(GPtrArray) channels = analyser.delivery.channels;
    PtTeamOptions team = pt_call_server(call) ? pt_call_team_options(call, 0) : (PtTeamOptions){0};
    analyser.team = team.url ? &team : NULL;
    if (pt_ci_is_address(*relay.command))
        return watch_address(call, &analyser, error);
    relay.analyse_data = &analyser;
    relay.may_cancel = analyser.cancel;

    int status = pt_relay_run(&relay);
    if (WIFSIGNALED(status))
        pt_signal_raise(WTERMSIG(status));
    pt_call_set_status(call, WIFSIGNALED(status) ? STATUS_OF_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status));
    return true;
}

const PtCommand pt_command_watch = {
    .name = "watch",
    .arguments = "[URL | -- COMMAND...]",
    .summary = "Warn early that a running job will fail, and show the cause",
    .description = "Runs the command, or reads a pipe or a growing file. Output, exit status and signals pass\n"
                   "through unchanged. Each run teaches the job's memory, so the next is judged better.\n"
                   "With a URL it follows a GitLab or Jenkins job from outside, and exits with 0 if that passes.\n"
                   "\n"
                   "  portent watch -- make test\n"
                   "  make test 2>&1 | portent watch --job test\n"
                   "  portent watch --job nightly --follow build.log --pid 4242",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_RUN | PT_TAKES_MODEL | PT_TAKES_NOTIFY,
    .options = options,
    .max_arguments = PT_ANY_COUNT,
    .wraps_a_job = true,
    .run = run,
};
