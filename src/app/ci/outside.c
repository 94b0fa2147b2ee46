/* The analyser judges the log as the service hands it out, which may be late and have holes. So its record is
 * provisional, and what is stored and learned in the end is the finished log, read again. */
#include "app/ci/outside.h"

#include "app/watch/descriptors.h"
#include "app/watch/link.h"

#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_OUTAGE_SECONDS 600.0
#define TICK_SECONDS 0.25

enum {
    REST_PER_WORK = 4, /* a service that is slow, or sends the whole log each time, is asked less often */
    EVENT_PATIENCE_MS = 10000,
    TAIL_BYTES = 1024
};

typedef struct {
    const PtOutsideOptions *options;
    PtRemoteRun *remote;
    PtAnalyserLink link;
    PtCiCursor cursor;
    GBytes *log;         /* once the job has ended */
    double seconds;      /* the job's time, as far as it is certain */
    double text_seconds; /* the same when text last came */
    double text_at;
} Follower;

static double now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void pass_on_notices(Follower *follower)
{
    GString *notices = follower->link.notices;
    pt_link_read_replies(&follower->link);
    if (!g_str_has_suffix(notices->str, "\n"))
        return;
    follower->options->say(notices->str, follower->options->data);
    g_string_truncate(notices, 0);
}

static void send_text(Follower *follower, GBytes *text)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    for (size_t at = 0; at < size; at += PT_FRAME_MAX_LENGTH) {
        PtFrame frame = {PT_FRAME_STDOUT, (uint32_t)MIN(size - at, PT_FRAME_MAX_LENGTH), follower->seconds};
        pt_link_send(&follower->link, frame, bytes + at);
    }
    if (size) {
        follower->text_seconds = follower->seconds;
        follower->text_at = now();
    }
}

static void rest(Follower *follower, double seconds)
{
    for (double until = now() + seconds, left; (left = until - now()) > 0;) {
        pt_link_send(&follower->link, (PtFrame){PT_FRAME_TICK, 0, follower->seconds}, NULL);
        g_usleep((gulong)(MIN(left, TICK_SECONDS) * G_USEC_PER_SEC));
        pass_on_notices(follower);
    }
}

/* The state is asked for first, so that the last lines are not lost. */
static bool poll_once(Follower *follower, GError **error)
{
    PtRemoteRun *remote = follower->remote;
    PtCiRun *run = pt_ci_find(remote->ci, error);
    if (!run)
        return false;
    pt_ci_run_free(remote->run);
    remote->run = run;
    if (run->result && !(follower->log = pt_ci_log(remote->ci, run, error)))
        return false;
    g_autoptr(GBytes) text = follower->log ? pt_ci_rest_of(follower->log, &follower->cursor)
                                           : pt_ci_read_on(remote->ci, run, &follower->cursor, error);
    if (!text)
        return false;
    /* Only a silence that outlasts the service's lag is the job's, and none is before its first line. */
    if (!g_bytes_get_size(text) && follower->text_at)
        follower->seconds = follower->text_seconds + MAX(0, now() - follower->text_at - pt_ci_lag(remote->ci));
    send_text(follower, text);
    return true;
}

static bool follow(Follower *follower, GError **error)
{
    bool failing = false;
    for (double answered_at = now(); !follower->log;) {
        double start = now();
        g_autoptr(GError) failure = NULL;
        if (poll_once(follower, &failure)) {
            answered_at = now();
        } else if (!pt_error_may_pass(failure) || now() - answered_at > MOST_OUTAGE_SECONDS) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        } else if (!failing) {
            g_autofree char *message = g_strconcat(failure->message, "; trying on for ten minutes", NULL);
            follower->options->warn(message, follower->options->data);
        }
        failing = failure != NULL;
        if (!follower->log)
            rest(follower, MAX(follower->options->poll_seconds, failure ? 0 : REST_PER_WORK * (now() - start)));
    }
    return true;
}

static void end_analysis(Follower *follower)
{
    PtJobEnd end = {.reported = pt_remote_run_outcome(follower->remote->run)};
    pt_link_finish(&follower->link, follower->seconds, &end);
    pt_descriptor_close(&follower->link.signals);
    pass_on_notices(follower);
}

static void warn_if_cut(const Follower *follower)
{
    static const char notice[] = "Job's log exceeded limit";
    size_t size = 0;
    const char *bytes = g_bytes_get_data(follower->log, &size);
    size_t tail = MIN(size, TAIL_BYTES);
    if (memmem(bytes + size - tail, tail, notice, strlen(notice)))
        follower->options->warn("the runner cut this log at its output_limit, so the cause may be missing",
                                follower->options->data);
}

static bool store_finished(const Follower *follower, GError **error)
{
    const PtOutsideOptions *options = follower->options;
    PtRemoteRun *remote = follower->remote;
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autoptr(PtStore) store = pt_store_open(options->analyser.store_path, PT_STORE_CREATE, error);
    PtImportOptions import = {.project = options->naming.project,
                              .models = options->analyser.models,
                              .recording = options->analyser.recording,
                              .threads = 1,
                              .on_unreadable = options->warn,
                              .data = options->data};
    return store && pt_remote_run_name(remote->run, remote->ci, &options->naming, redactor, store, error) &&
           pt_ci_import_run(store, remote->ci, remote->run, follower->log, &import, error);
}

/* The exit status tells how the job ended, so only this tells that its finished log is in the store. */
static void tell_of_storing(const PtOutsideOptions *options, const PtRunContext *context)
{
    if (options->analyser.events < 0)
        return;
    char id[PT_RUN_ID_LENGTH + 1];
    pt_run_make_id(context->project, context->job, context->run, context->attempt, id);
    g_autoptr(json_t) event = json_pack("{ss so ss}", "event", "stored", "job", pt_json_text(context->job), "run", id);
    g_autofree char *text = json_dumps(event, JSON_COMPACT | JSON_ENSURE_ASCII);
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    pt_descriptor_write(options->analyser.events, line, strlen(line), EVENT_PATIENCE_MS);
}

static PtRemoteRun *open_run(const PtOutsideOptions *options, GError **error)
{
    g_autoptr(PtStore) store = pt_store_open(options->analyser.store_path, PT_STORE_READ, NULL);
    return pt_remote_run_open(options->address, true, &options->naming, store, error);
}

static void reap_analyser(void *data)
{
    PtAnalyserLink *link = data;
    struct signalfd_siginfo received;
    int status = 0;
    if (read(link->signals, &received, sizeof received) > 0 && link->pid > 0 &&
        waitpid(link->pid, &status, WNOHANG) > 0)
        pt_link_note_status(link, status);
}

/* Other signals end this process as usual, and the analyser then saves what it has seen. */
static void start_analysis(Follower *follower)
{
    PtAnalyserOptions analyser = follower->options->analyser;
    analyser.context = follower->remote->run->context;
    analyser.command = (const char *const[]){NULL};
    analyser.recording.provisional = true;
    analyser.recording.started_at = follower->remote->run->started_at;

    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    follower->link.signals = signalfd(-1, &child, SFD_NONBLOCK | SFD_CLOEXEC);
    follower->link.handle_signals = reap_analyser;
    follower->link.data = &follower->link;
    pt_link_start(&follower->link, pt_analyser_main, &analyser);
}

bool pt_watch_from_outside(const PtOutsideOptions *options, PtOutcome *outcome, GError **error)
{
    g_autoptr(PtRemoteRun) remote = open_run(options, error);
    if (!remote)
        return false;
    *outcome = pt_remote_run_outcome(remote->run);
    if (remote->stored && remote->run->result) {
        options->warn("this run has ended and is already stored; `portent explain` takes its address", options->data);
        tell_of_storing(options, remote->run->context);
        return true;
    }
    g_autoptr(GString) notices = g_string_new(NULL);
    Follower follower = {.options = options, .remote = remote, .link = {.notices = notices}};
    start_analysis(&follower);
    bool ended = follow(&follower, error);
    end_analysis(&follower);
    if (!ended)
        return false;

    *outcome = pt_remote_run_outcome(remote->run);
    warn_if_cut(&follower);
    g_autoptr(GError) failure = NULL;
    if (store_finished(&follower, &failure))
        tell_of_storing(options, remote->run->context);
    else
        options->warn(failure->message, options->data);
    g_bytes_unref(follower.log);
    return true;
}
