#include "app/watch/follow.h"

#include "app/watch/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The size alone would miss a file that was emptied and has already outgrown its old length. */
static bool was_rewritten(const PtFollow *follow)
{
    char found[sizeof follow->tail];
    size_t length = follow->tail_length;
    return pread(follow->fd, found, length, follow->offset - (off_t)length) != (ssize_t)length ||
           memcmp(found, follow->tail, length) != 0;
}

static bool was_replaced(const PtFollow *follow)
{
    struct stat named;
    struct stat opened;
    return stat(follow->path, &named) == 0 && fstat(follow->fd, &opened) == 0 &&
           (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev);
}

static ssize_t read_on(PtFollow *follow, char *buffer, size_t size)
{
    if (follow->fd < 0) {
        *follow = (PtFollow){.path = follow->path, .fd = open(follow->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
        if (follow->fd < 0)
            return errno == ENOENT ? 0 : -1;
    }
    if (was_rewritten(follow))
        *follow = (PtFollow){.path = follow->path, .fd = follow->fd};

    ssize_t length = pread(follow->fd, buffer, size, follow->offset);
    if (length > 0) {
        size_t fresh = MIN((size_t)length, sizeof follow->tail);
        size_t kept = MIN(follow->tail_length, sizeof follow->tail - fresh);
        memmove(follow->tail, follow->tail + follow->tail_length - kept, kept);
        memcpy(follow->tail + kept, buffer + (size_t)length - fresh, fresh);
        follow->tail_length = kept + fresh;
        follow->offset += length;
    }
    return length;
}

ssize_t pt_follow_read(PtFollow *follow, char *buffer, size_t size)
{
    /* Asked before reading, so that the old file's last lines are not lost. */
    bool replaced = follow->fd >= 0 && was_replaced(follow);
    ssize_t length = read_on(follow, buffer, size);
    if (length != 0 || !replaced)
        return length;
    pt_descriptor_close(&follow->fd);
    return read_on(follow, buffer, size);
}
