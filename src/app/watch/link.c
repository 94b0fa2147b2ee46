#include "app/watch/link.h"

#include "app/watch/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Pipes count against a user's quota, past which all new pipes shrink: start modestly. */
    FIRST_PIPE_SIZE = 256 * 1024,
    LARGE_PIPE_SIZE = 1024 * 1024,
    WAIT_STEP_MS = 50,
    RUNNING_PATIENCE_MS = 5000,
    SAVING_PATIENCE_MS = 30000,
    STOPPED_PATIENCE_MS = 500,
};

void pt_link_close(PtAnalyserLink *link)
{
    /* Killed first, so that it never mistakes the closed pipe for the end of the run. */
    if (link->pid > 0)
        kill(link->pid, SIGKILL);
    link->pid = 0;
    pt_descriptor_close(&link->frames);
    pt_descriptor_close(&link->replies);
}

static void give_up(PtAnalyserLink *link, const char *what)
{
    if (link->notices->len && link->notices->str[link->notices->len - 1] != '\n')
        g_string_append_c(link->notices, '\n');
    g_string_append_printf(link->notices,
                           "portent: the analysis %s; the job is not affected, and this "
                           "run teaches nothing\n",
                           what);
    pt_link_close(link);
}

void pt_link_start(PtAnalyserLink *link, PtAnalyserMain analyse, void *data)
{
    int frames[2] = {-1, -1};
    int replies[2] = {-1, -1};
    link->patience_ms = RUNNING_PATIENCE_MS;
    link->pid = pipe2(frames, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0 ? fork() : -1;
    if (link->pid == 0) {
        /* Outside the job's process group it outlives a kill of that group, and still saves the log. */
        setpgid(0, 0);
        close(frames[1]);
        close(replies[0]);
        pt_descriptors_close_inherited();
        pt_descriptor_release(STDIN_FILENO);
        pt_descriptor_release(STDOUT_FILENO);
        analyse(frames[0], replies[1], data);
        _exit(EXIT_SUCCESS);
    }

    pt_descriptor_close(&frames[0]);
    pt_descriptor_close(&replies[1]);
    link->frames = frames[1];
    link->replies = replies[0];
    if (link->pid < 0) {
        give_up(link, "could not start");
        return;
    }
    fcntl(link->frames, F_SETFL, O_NONBLOCK);
    fcntl(link->replies, F_SETFL, O_NONBLOCK);
    fcntl(link->frames, F_SETPIPE_SZ, FIRST_PIPE_SIZE);
}

void pt_link_read_replies(PtAnalyserLink *link)
{
    char text[PIPE_BUF];
    ssize_t length = -1;
    while (link->replies >= 0 && (length = read(link->replies, text, sizeof text)) > 0)
        for (ssize_t i = 0; i < length; i++) {
            if (text[i] == PT_REPLY_CANCEL)
                link->wants_cancel = true;
            else
                g_string_append_c(link->notices, text[i]);
        }
    if (length == 0)
        pt_descriptor_close(&link->replies);
}

void pt_link_note_status(PtAnalyserLink *link, int status)
{
    link->stopped = WIFSTOPPED(status);
    if (!WIFEXITED(status) && !WIFSIGNALED(status))
        return;

    link->pid = 0;
    pt_link_read_replies(link);
    if (status == 0)
        pt_link_close(link);
    else
        give_up(link, "died");
}

/* Waits a moment for the analyser. Time is counted in steps, so that a suspension of the whole job
 * does not look like a stall. */
static void wait_step(PtAnalyserLink *link, int *waited_ms)
{
    /* Once the replies have ended, only the analyser's exit status is still to come. */
    struct pollfd fds[] = {{.fd = link->replies < 0 ? -1 : link->frames, .events = POLLOUT},
                           {.fd = link->replies, .events = POLLIN},
                           {.fd = link->signals, .events = POLLIN}};
    if (poll(fds, G_N_ELEMENTS(fds), WAIT_STEP_MS) == 0)
        *waited_ms += WAIT_STEP_MS;
    if (fds[1].revents)
        pt_link_read_replies(link);
    if (fds[2].revents)
        link->handle_signals(link->data);
    if (link->pid > 0 && *waited_ms >= (link->stopped ? STOPPED_PATIENCE_MS : link->patience_ms))
        give_up(link, "stalled");
}

void pt_link_send(PtAnalyserLink *link, PtFrame frame, const void *bytes)
{
    struct iovec parts[] = {{&frame, sizeof frame}, {(void *)bytes, bytes ? frame.length : 0}};
    for (int waited_ms = 0; link->frames >= 0 && parts[0].iov_len + parts[1].iov_len > 0;) {
        ssize_t written = writev(link->frames, parts, G_N_ELEMENTS(parts));
        if (written < 0) {
            wait_step(link, &waited_ms);
            continue;
        }
        waited_ms = 0;
        for (struct iovec *part = parts; part < parts + G_N_ELEMENTS(parts) && written; part++) {
            size_t taken = MIN((size_t)written, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + taken, part->iov_len - taken};
            written -= (ssize_t)taken;
        }
    }
}

void pt_link_send_from_pipe(PtAnalyserLink *link, PtFrame frame, int source)
{
    if (!link->enlarged)
        fcntl(link->frames, F_SETPIPE_SZ, LARGE_PIPE_SIZE);
    link->enlarged = true;
    pt_link_send(link, frame, NULL);

    size_t left = frame.length;
    for (int waited_ms = 0; link->frames >= 0 && left > 0;) {
        ssize_t moved = splice(source, NULL, link->frames, NULL, left, SPLICE_F_NONBLOCK);
        if (moved > 0) {
            left -= (size_t)moved;
            waited_ms = 0;
        } else if (moved < 0 && (errno == EAGAIN || errno == EPIPE)) {
            wait_step(link, &waited_ms);
        } else {
            give_up(link, "lost its input");
        }
    }

    char dropped[16 * 1024];
    for (ssize_t got = 0; left > 0 && (got = read(source, dropped, MIN(left, sizeof dropped))) > 0;)
        left -= (size_t)got;
}

void pt_link_finish(PtAnalyserLink *link, double seconds, const PtJobEnd *end)
{
    link->patience_ms = SAVING_PATIENCE_MS;
    pt_link_send(link, (PtFrame){PT_FRAME_END, sizeof *end, seconds}, end);
    pt_descriptor_close(&link->frames);
    for (int waited_ms = 0; link->pid > 0;)
        wait_step(link, &waited_ms);
}
