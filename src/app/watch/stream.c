#include "app/watch/stream.h"

#include "app/watch/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum {
    READ_SIZE = 128 * 1024,
    /* Less than this is copied: a page that is passed on takes a pipe slot, however empty. */
    BULK_SIZE = 32 * 1024,
    BULK_PIPE_SIZE = 512 * 1024,
    TERMINAL_BACKLOG = 128 * 1024, /* more than a pseudo-terminal holds */
    /* A command that writes until a write fails must not run for ever. */
    MOST_LOST = 16 << 20,
};

static bool is_pipe(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

void pt_stream_init(PtStream *stream, PtFrameKind kind, int destination)
{
    *stream = (PtStream){
        .kind = kind,
        .source = -1,
        .destination = pt_descriptor_is_writable(destination) ? destination : -1,
        .is_terminal = isatty(destination),
        .may_block = lseek(destination, 0, SEEK_CUR) < 0,
        .pending = g_byte_array_new(),
    };
}

void pt_stream_clear(PtStream *stream)
{
    pt_descriptor_close(&stream->source);
    g_clear_pointer(&stream->pending, g_byte_array_unref);
}

bool pt_stream_is_wanted(PtStream *stream)
{
    struct pollfd reader = {.fd = stream->destination};
    stream->broken = poll(&reader, 1, 0) > 0;
    return stream->destination >= 0 && !stream->broken;
}

void pt_stream_set_source(PtStream *stream, int source)
{
    stream->source = source;
    stream->can_tee = is_pipe(source) && is_pipe(stream->destination);
}

/* The pseudo-terminal only carries output. The command keeps the real one as its input and its
 * controlling terminal, so typing and job control need nothing from us. */
static bool open_terminal(int model, int ends[2])
{
    struct termios modes;
    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (ends[0] < 0 || unlockpt(ends[0]) != 0 || tcgetattr(model, &modes) != 0 ||
        (ends[1] = ioctl(ends[0], TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0) {
        pt_descriptor_close(&ends[0]);
        return false;
    }
    modes.c_oflag &= ~(tcflag_t)OPOST; /* the real terminal adds its own CRs */
    tcsetattr(ends[1], TCSANOW, &modes);
    return true;
}

int pt_stream_open_source(PtStream *stream)
{
    int ends[2];
    stream->is_terminal = stream->is_terminal && open_terminal(stream->destination, ends);
    if (!stream->is_terminal && pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    pt_stream_set_source(stream, ends[0]);
    pt_stream_copy_window_size(stream);
    return ends[1];
}

bool pt_stream_copy_window_size(const PtStream *stream)
{
    struct winsize wanted;
    struct winsize present;
    return stream->is_terminal && ioctl(stream->destination, TIOCGWINSZ, &wanted) == 0 &&
           ioctl(stream->source, TIOCGWINSZ, &present) == 0 && memcmp(&wanted, &present, sizeof wanted) != 0 &&
           ioctl(stream->source, TIOCSWINSZ, &wanted) == 0;
}

static void end_source(PtStream *stream)
{
    pt_descriptor_close(&stream->source);
    stream->owed = 0;
}

static void drop_pending(PtStream *stream)
{
    g_byte_array_set_size(stream->pending, 0);
    stream->written = 0;
    stream->full = false;
}

void pt_stream_let_go(PtStream *stream)
{
    end_source(stream);
    drop_pending(stream);
}

/* With our end closed, the command's next write fails as it would have without us. */
static void lose_reader(PtStream *stream)
{
    stream->broken = pt_stream_is_open(stream);
    stream->destination = -1;
    pt_stream_let_go(stream);
}

/* The destination is shared with other processes, so we may not make it non-blocking. But once
 * poll() sees room, PIPE_BUF bytes fit. */
static ssize_t write_some(const PtStream *stream, const guint8 *bytes, size_t length)
{
    struct pollfd room = {.fd = stream->destination, .events = POLLOUT};
    if (stream->may_block && poll(&room, 1, 0) == 0) {
        errno = EAGAIN;
        return -1;
    }
    return write(stream->destination, bytes, stream->may_block ? MIN(length, PIPE_BUF) : length);
}

static void flush(PtStream *stream)
{
    while (stream->written < stream->pending->len) {
        ssize_t written =
            write_some(stream, stream->pending->data + stream->written, stream->pending->len - stream->written);
        if (written >= 0) {
            stream->written += (size_t)written;
        } else if (errno == EAGAIN) {
            stream->full = true;
            return;
        } else if (errno == EPIPE || errno == ECONNRESET) {
            lose_reader(stream);
        } else if (errno != EINTR) {
            stream->fault = errno;
            stream->lost += stream->pending->len - stream->written;
            if (stream->kind == PT_FRAME_STDOUT && stream->lost > MOST_LOST)
                lose_reader(stream);
            break;
        }
    }
    drop_pending(stream);
}

static size_t bytes_waiting(int fd)
{
    int count = 0;
    return ioctl(fd, FIONREAD, &count) == 0 ? (size_t)count : 0;
}

/* Passes pages on by reference. Returns false if the text is better copied. */
static bool pass_pages(PtStream *stream, PtAnalyserLink *link, double seconds)
{
    size_t waiting = stream->can_tee ? bytes_waiting(stream->source) : 0;
    if (waiting < BULK_SIZE)
        return false;
    if (!stream->enlarged) {
        fcntl(stream->source, F_SETPIPE_SZ, BULK_PIPE_SIZE);
        /* The reader's pipe bounds each turn, and each turn wakes three processes. */
        if (fcntl(stream->destination, F_GETPIPE_SZ) < BULK_PIPE_SIZE)
            fcntl(stream->destination, F_SETPIPE_SZ, BULK_PIPE_SIZE);
    }
    stream->enlarged = true;

    /* The end is left to be copied, which shows whether it closes a line. */
    size_t wanted = MIN((waiting - 1) / PIPE_BUF * PIPE_BUF, PT_FRAME_MAX_LENGTH);
    ssize_t length = tee(stream->source, stream->destination, wanted, SPLICE_F_NONBLOCK);
    if (length <= 0) {
        stream->full = length < 0 && errno == EAGAIN;
        stream->can_tee = stream->full;
        return stream->full;
    }
    stream->mid_line = true;
    stream->owed -= MIN(stream->owed, (size_t)length);
    pt_link_send_from_pipe(link, (PtFrame){stream->kind, (uint32_t)length, seconds}, stream->source);
    return true;
}

static void pass_copy(PtStream *stream, PtAnalyserLink *link, double seconds)
{
    guint8 bytes[READ_SIZE];
    ssize_t length = read(stream->source, bytes, sizeof bytes);
    if (length < 0 && (errno == EAGAIN || errno == EINTR)) {
        stream->owed = 0;
    } else if (length <= 0) {
        stream->broken = length < 0 && errno != EIO; /* EIO is how a terminal ends */
        end_source(stream);
    } else {
        stream->mid_line = bytes[length - 1] != '\n';
        stream->owed -= MIN(stream->owed, (size_t)length);
        if (stream->destination >= 0) {
            g_byte_array_append(stream->pending, bytes, (guint)length);
            flush(stream);
        }
        pt_link_send(link, (PtFrame){stream->kind, (uint32_t)length, seconds}, bytes);
    }
}

void pt_stream_prepare_poll(const PtStream *stream, struct pollfd fds[PT_STREAM_POLL_FDS])
{
    /* Even with no events asked for, poll() reports a pipe whose reader has left. */
    bool watch_reader = stream->full || (stream->source >= 0 && !stream->is_terminal);
    fds[0] = (struct pollfd){.fd = stream->full ? -1 : stream->source, .events = POLLIN};
    fds[1] = (struct pollfd){.fd = watch_reader ? stream->destination : -1, .events = stream->full ? POLLOUT : 0};
}

void pt_stream_pump(PtStream *stream, const struct pollfd fds[PT_STREAM_POLL_FDS], PtAnalyserLink *link, double seconds)
{
    if (fds[1].revents & (POLLERR | POLLHUP) && !stream->is_terminal) {
        lose_reader(stream);
    } else if (stream->full && fds[1].revents) {
        flush(stream);
        if (!stream->full)
            pass_pages(stream, link, seconds);
    } else if (!stream->full && (fds[0].revents || stream->owed)) {
        if (!pass_pages(stream, link, seconds))
            pass_copy(stream, link, seconds);
    }
}

void pt_stream_insert(PtStream *stream, const char *lines, size_t length)
{
    if (stream->destination < 0 || length == 0)
        return;
    if (stream->mid_line)
        g_byte_array_append(stream->pending, (const guint8 *)"\n", 1);
    g_byte_array_append(stream->pending, (const guint8 *)lines, (guint)length);
    stream->mid_line = false;
    flush(stream);
}

void pt_stream_mark_end(PtStream *stream)
{
    if (stream->source >= 0)
        stream->owed = stream->is_terminal ? TERMINAL_BACKLOG : bytes_waiting(stream->source);
}

bool pt_stream_is_flushed(const PtStream *stream)
{
    return stream->owed == 0 && stream->pending->len == 0;
}

bool pt_stream_is_open(const PtStream *stream)
{
    struct pollfd state = {.fd = stream->source, .events = POLLIN};
    return stream->source >= 0 && (poll(&state, 1, 0) == 0 || state.revents != POLLHUP);
}
