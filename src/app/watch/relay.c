#include "app/watch/relay.h"

#include "app/watch/child.h"
#include "app/watch/descriptors.h"
#include "app/watch/follow.h"
#include "app/watch/stream.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OUT,
    ERR,
    STREAM_COUNT
};
enum {
    TICK_MS = 100,
    FOLLOW_BLOCK_SIZE = 128 * 1024,
    LAST_WORDS_MS = 5000
};

#define LONGEST_STEP_SECONDS 1.0  /* a longer gap between two turns is a suspension */
#define NOTICE_DELAY_SECONDS 0.25 /* how long a notice waits for the job to end its line */
#define CANCEL_GRACE_SECONDS 5.0

typedef struct {
    const PtRelayOptions *options;
    PtSignals signals;
    PtChild child;
    PtAnalyserLink link;
    PtStream streams[STREAM_COUNT];
    PtStream *errors; /* the stream that goes to standard error */
    GString *notices; /* our own lines, not yet in `errors` */
    bool told_of_fault;
    PtJobEnd end;

    gint64 last_turn; /* monotonic microseconds */
    double seconds;   /* see PtFrame */
    double last_tick;
    double notices_since;
    gint64 kill_at; /* monotonic microseconds at which a cancelled job has had its grace */
} Relay;

G_GNUC_PRINTF(2, 3) static void warn(Relay *relay, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append(relay->notices, "portent: ");
    pt_text_append_safe(relay->notices, message, -1, 0);
    g_string_append_c(relay->notices, '\n');
}

static void reap(Relay *relay)
{
    int status = 0;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
        if (pid == relay->child.pid)
            pt_child_note_status(&relay->child, status);
        else if (pid == relay->link.pid)
            pt_link_note_status(&relay->link, status);
        else if (pid == relay->signals.witness_pid && !WIFSTOPPED(status) && !WIFCONTINUED(status))
            relay->signals.witness_pid = 0;
    }
}

static void note_interruption(Relay *relay, const PtCaughtSignal *received)
{
    int number = received->number;
    bool ends_jobs =
        number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT || number == SIGALRM;
    /* A script's background jobs ignore SIGINT, which must still end the following of a file. */
    bool ignored = received->ignored && !(relay->options->follow && number == SIGINT);
    if (!ends_jobs || ignored || (received->sender && received->sender == relay->child.pid))
        return;
    relay->end.interruption = number;
    relay->end.timed_out |=
        number == SIGALRM || (number == SIGTERM && pt_process_is_named(received->sender, "timeout"));
}

static void handle_signals(void *data)
{
    Relay *relay = data;
    bool child_changed = false;
    for (PtCaughtSignal received; pt_signals_next(&relay->signals, &received);) {
        child_changed |= received.number == SIGCHLD;
        /* SIGPIPE and SIGXFSZ that come from ourselves are about our own writes. */
        if (received.number == SIGCHLD || received.sender == getpid())
            continue;

        bool resized = false;
        if (received.number == SIGWINCH || received.number == SIGCONT)
            for (int i = 0; i < STREAM_COUNT; i++)
                resized |= pt_stream_copy_window_size(&relay->streams[i]);
        if (resized) /* the job may have asked for the size before we had copied it */
            kill(0, SIGWINCH);
        note_interruption(relay, &received);
        pt_child_forward(&relay->child, &received);
    }
    if (child_changed)
        reap(relay);
}

static void advance_clock(Relay *relay)
{
    gint64 now = g_get_monotonic_time();
    bool held_up = relay->streams[OUT].full || relay->streams[ERR].full || relay->child.stopped;
    if (!held_up)
        relay->seconds += MIN((double)(now - relay->last_turn) / 1e6, LONGEST_STEP_SECONDS);
    relay->last_turn = now;
}

static void show_notices(Relay *relay, bool at_once)
{
    int fault = MAX(relay->streams[OUT].fault, relay->streams[ERR].fault);
    if (fault && !relay->told_of_fault)
        warn(relay, "cannot write the job's output: %s", g_strerror(fault));
    relay->told_of_fault = fault;

    const char *last = strrchr(relay->notices->str, '\n');
    if (!last) {
        relay->notices_since = relay->seconds;
    } else if (at_once || !relay->errors->mid_line || relay->seconds - relay->notices_since >= NOTICE_DELAY_SECONDS) {
        gssize length = last + 1 - relay->notices->str;
        pt_stream_insert(relay->errors, relay->notices->str, (size_t)length);
        g_string_erase(relay->notices, 0, length);
    }
}

/* Waits for something to happen, and moves what output there is. */
static void take_turn(Relay *relay, int timeout_ms)
{
    /* Standard error is polled first and read last, so that an ::add-mask:: on standard output is
     * seen before a later use of its value on standard error. */
    struct pollfd fds[2 + STREAM_COUNT * PT_STREAM_POLL_FDS] = {
        {.fd = relay->signals.fd, .events = POLLIN},
        {.fd = relay->link.replies, .events = POLLIN},
    };
    struct pollfd *stream_fds[] = {[ERR] = fds + 2, [OUT] = fds + 2 + PT_STREAM_POLL_FDS};
    for (int i = 0; i < STREAM_COUNT; i++) {
        pt_stream_prepare_poll(&relay->streams[i], stream_fds[i]);
        if (relay->streams[i].owed && !relay->streams[i].full)
            timeout_ms = 0;
    }
    poll(fds, G_N_ELEMENTS(fds), timeout_ms);

    advance_clock(relay);
    if (fds[0].revents)
        handle_signals(relay);
    if (fds[1].revents)
        pt_link_read_replies(&relay->link);
    for (int i = 0; i < STREAM_COUNT; i++)
        pt_stream_pump(&relay->streams[i], stream_fds[i], &relay->link, relay->seconds);
    if (relay->seconds - relay->last_tick >= TICK_MS / 1e3) {
        relay->last_tick = relay->seconds;
        pt_link_send(&relay->link, (PtFrame){PT_FRAME_TICK, 0, relay->seconds}, NULL);
    }
    show_notices(relay, false);
    pt_child_mirror_stop(&relay->child);

    /* A command that closes its output lets the reader see the end. */
    PtStream *out = &relay->streams[OUT];
    if (out != relay->errors && out->source < 0 && out->destination >= 0 && !out->full) {
        pt_descriptor_release(out->destination);
        out->destination = -1;
    }
}

static bool is_flushed(const Relay *relay)
{
    return pt_stream_is_flushed(&relay->streams[OUT]) && pt_stream_is_flushed(&relay->streams[ERR]);
}

/* Returns whether anything of a cancelled job is left. */
static bool go_on_cancelling(Relay *relay)
{
    const PtProcessTree *tree = relay->child.tree;
    if (relay->end.cancelled)
        return pt_process_tree_signal(tree, g_get_monotonic_time() < relay->kill_at ? 0 : SIGKILL);
    if (!tree || !relay->link.wants_cancel || !relay->child.pid)
        return false;

    relay->end.cancelled = true;
    relay->kill_at = g_get_monotonic_time() + (gint64)(CANCEL_GRACE_SECONDS * 1e6);
    warn(relay, "cancelling the job; its next run will go to its end");
    pt_process_tree_signal(tree, SIGTERM);
    pt_process_tree_signal(tree, SIGCONT);
    return true;
}

static bool start_command(Relay *relay)
{
    int outputs[STREAM_COUNT] = {-1, -1};
    for (int i = 0; i < STREAM_COUNT; i++)
        if (pt_stream_is_wanted(&relay->streams[i]))
            outputs[i] = pt_stream_open_source(&relay->streams[i]);
    if (relay->options->may_cancel)
        relay->child.tree = pt_process_tree_new();

    const int targets[] = {outputs[OUT], outputs[relay->errors - relay->streams]};
    bool started = pt_child_start(&relay->child, relay->options->command, targets, &relay->signals);
    pt_descriptor_close(&outputs[OUT]);
    pt_descriptor_close(&outputs[ERR]);
    return started;
}

_Noreturn static void run_unwatched(const char *const *command, int cause)
{
    dprintf(STDERR_FILENO, "portent: cannot watch the job: %s\n", g_strerror(cause));
    if (*command)
        pt_child_exec(command);
    _exit(EXIT_FAILURE);
}

/* Leaves a process behind that forwards the output of the command's descendants to its end. */
static void detach(Relay *relay)
{
    if (fork() != 0)
        return;
    const int kept[] = {relay->streams[OUT].source, relay->streams[ERR].source};
    pt_descriptors_close_except(kept, G_N_ELEMENTS(kept));
    PtAnalyserLink nobody = {.frames = -1, .replies = -1, .enlarged = true};

    for (bool open = true; open;) {
        struct pollfd fds[STREAM_COUNT * PT_STREAM_POLL_FDS];
        open = false;
        for (int i = 0; i < STREAM_COUNT; i++) {
            pt_stream_prepare_poll(&relay->streams[i], fds + i * PT_STREAM_POLL_FDS);
            if (relay->streams[i].source >= 0 || relay->streams[i].full)
                open = true;
            else
                pt_descriptor_release(i == OUT ? STDOUT_FILENO : STDERR_FILENO);
        }
        poll(fds, G_N_ELEMENTS(fds), open ? -1 : 0);
        for (int i = 0; i < STREAM_COUNT; i++)
            pt_stream_pump(&relay->streams[i], fds + i * PT_STREAM_POLL_FDS, &nobody, 0);
    }
    _exit(EXIT_SUCCESS);
}

static void relay_command(Relay *relay)
{
    if (!start_command(relay)) {
        int cause = errno;
        pt_link_close(&relay->link);
        pt_signals_close(&relay->signals);
        pt_signals_restore(&relay->signals);
        run_unwatched(relay->options->command, cause);
    }
    pt_descriptor_release(STDIN_FILENO);
    pt_descriptors_close_inherited();

    while (go_on_cancelling(relay) || relay->child.pid)
        take_turn(relay, TICK_MS);
    relay->end.status = relay->child.status;
    if (relay->end.cancelled && relay->end.status == 0)
        relay->end.status = W_EXITCODE(EXIT_FAILURE, 0); /* half a job is no pass */

    for (int i = 0; i < STREAM_COUNT; i++)
        pt_stream_mark_end(&relay->streams[i]);
    /* A reader that is not reading must not keep us from obeying a signal. */
    gint64 give_up_at = g_get_monotonic_time() + G_USEC_PER_SEC;
    while (!is_flushed(relay) && !(relay->end.interruption && g_get_monotonic_time() > give_up_at))
        take_turn(relay, TICK_MS);

    relay->end.cut_short = !is_flushed(relay);
    if (relay->end.cut_short || pt_stream_is_open(&relay->streams[OUT]) || pt_stream_is_open(&relay->streams[ERR]))
        detach(relay);
    for (int i = 0; i < STREAM_COUNT; i++)
        pt_stream_let_go(&relay->streams[i]);
}

static void relay_input(Relay *relay)
{
    PtStream *out = &relay->streams[OUT];
    pt_stream_set_source(out, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    pt_descriptor_release(STDIN_FILENO);
    while (!relay->end.interruption && (out->source >= 0 || out->full))
        take_turn(relay, TICK_MS);

    if (relay->end.interruption) {
        relay->end.status = W_EXITCODE(0, relay->end.interruption);
    } else if (out->broken && out->destination < 0) {
        relay->end.status = W_EXITCODE(0, SIGPIPE);
    } else if (out->broken) {
        relay->end.status = W_EXITCODE(EXIT_FAILURE, 0);
    }
    pt_stream_let_go(out);
}

static void relay_file(Relay *relay)
{
    const PtRelayOptions *options = relay->options;
    PtFollow follow = {.path = options->follow, .fd = -1};
    char block[FOLLOW_BLOCK_SIZE];
    double last_text = 0;
    ssize_t length = 0;
    for (;; take_turn(relay, length > 0 ? 0 : TICK_MS)) {
        /* Asked before reading, so that the writer's last lines are not lost. */
        bool ending = relay->end.interruption || (options->until_pid && !pt_process_is_running(options->until_pid)) ||
                      (options->idle_seconds > 0 && relay->seconds - last_text >= options->idle_seconds);
        length = pt_follow_read(&follow, block, sizeof block);
        if (length > 0) {
            last_text = relay->seconds;
            pt_link_send(&relay->link, (PtFrame){PT_FRAME_STDOUT, (uint32_t)length, last_text}, block);
        } else if (length < 0 || ending) {
            break;
        }
    }
    if (length < 0 || follow.fd < 0) {
        warn(relay, "cannot follow %s: %s", follow.path, g_strerror(length < 0 ? errno : ENOENT));
        relay->end.status = W_EXITCODE(EXIT_FAILURE, 0);
        relay->end.cut_short = true;
    }
    relay->end.interruption = 0; /* here a signal is the ordinary way to end */
    pt_descriptor_close(&follow.fd);
}

static void finish(Relay *relay)
{
    /* Programs fail when they cannot write their output, but not over standard error. Ours never saw the fault. */
    if (relay->streams[OUT].fault && relay->end.status == 0) {
        relay->end.status = W_EXITCODE(EXIT_FAILURE, 0);
        relay->end.cut_short = true;
    }
    relay->end.cut_short |= relay->streams[OUT].broken || relay->streams[ERR].broken;
    pt_link_finish(&relay->link, relay->seconds, &relay->end);
    show_notices(relay, true);
    gint64 give_up_at = g_get_monotonic_time() + LAST_WORDS_MS * 1000;
    while (relay->errors->full && !relay->end.interruption && g_get_monotonic_time() < give_up_at)
        take_turn(relay, TICK_MS);

    pt_signals_close(&relay->signals);
    pt_process_tree_free(relay->child.tree);
    for (int i = 0; i < STREAM_COUNT; i++)
        pt_stream_clear(&relay->streams[i]);
    g_string_free(relay->notices, TRUE);
}

int pt_relay_run(const PtRelayOptions *options)
{
    Relay relay = {.options = options, .notices = g_string_new(NULL)};
    pt_descriptors_reserve_standard();
    if (!pt_signals_open(&relay.signals))
        run_unwatched(options->command, errno);

    bool one_file = pt_descriptor_is_writable(STDOUT_FILENO) && pt_descriptor_is_writable(STDERR_FILENO) &&
                    pt_descriptors_share_file(STDOUT_FILENO, STDERR_FILENO);
    pt_stream_init(&relay.streams[OUT], PT_FRAME_STDOUT, STDOUT_FILENO);
    pt_stream_init(&relay.streams[ERR], PT_FRAME_STDERR, one_file ? -1 : STDERR_FILENO);
    relay.errors = &relay.streams[one_file ? OUT : ERR];

    relay.link = (PtAnalyserLink){
        .notices = relay.notices, .signals = relay.signals.fd, .handle_signals = handle_signals, .data = &relay};
    pt_link_start(&relay.link, options->analyse, options->analyse_data);
    relay.last_turn = g_get_monotonic_time();
    if (*options->command) {
        pt_signals_start_witness(&relay.signals);
        relay_command(&relay);
    } else if (options->follow) {
        relay_file(&relay);
    } else {
        relay_input(&relay);
    }
    finish(&relay);
    return relay.end.status;
}
