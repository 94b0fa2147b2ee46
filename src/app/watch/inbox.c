#include "app/watch/inbox.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_GATHERED = 32 << 20
};

static bool read_exactly(int fd, void *buffer, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t length = read(fd, (char *)buffer + done, size - done);
        if (length > 0)
            done += (size_t)length;
        else if (length == 0 || errno != EINTR)
            return false;
    }
    return true;
}

static bool read_frame(int fd, PtFrame *frame, char *bytes)
{
    return read_exactly(fd, frame, sizeof *frame) && read_exactly(fd, bytes, frame->length);
}

void pt_inbox_gather(PtInbox *inbox, int awaited, int patience_ms)
{
    int64_t deadline = g_get_monotonic_time() / 1000 + patience_ms;
    g_autofree char *bytes = g_malloc(PT_FRAME_MAX_LENGTH);
    inbox->gathered = g_byte_array_new();
    while (!inbox->has_end && inbox->gathered->len < MOST_GATHERED) {
        struct pollfd fds[] = {{.fd = awaited, .events = POLLIN}, {.fd = inbox->frames, .events = POLLIN}};
        int64_t left = deadline - g_get_monotonic_time() / 1000;
        PtFrame frame;
        if (left <= 0 || poll(fds, G_N_ELEMENTS(fds), (int)left) <= 0 || fds[0].revents ||
            !read_frame(inbox->frames, &frame, bytes))
            return;
        g_byte_array_append(inbox->gathered, (const guint8 *)&frame, sizeof frame);
        g_byte_array_append(inbox->gathered, (const guint8 *)bytes, frame.length);
        inbox->has_end = frame.kind == PT_FRAME_END;
    }
}

bool pt_inbox_next(PtInbox *inbox, PtFrame *frame, char *bytes)
{
    if (inbox->gathered && inbox->taken == inbox->gathered->len)
        pt_inbox_clear(inbox);
    if (!inbox->gathered)
        return read_frame(inbox->frames, frame, bytes);
    memcpy(frame, inbox->gathered->data + inbox->taken, sizeof *frame);
    memcpy(bytes, inbox->gathered->data + inbox->taken + sizeof *frame, frame->length);
    inbox->taken += sizeof *frame + frame->length;
    return true;
}

void pt_inbox_clear(PtInbox *inbox)
{
    g_clear_pointer(&inbox->gathered, g_byte_array_unref);
}
