#include "app/watch/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

void pt_descriptors_reserve_standard(void)
{
    int fd = -1;
    do
        fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    pt_descriptor_close(&fd);
}

void pt_descriptor_release(int fd)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null >= 0)
        dup2(null, fd);
    pt_descriptor_close(&null);
}

/* Returns the open descriptors above standard error. */
static GArray *list_descriptors(void)
{
    GArray *fds = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GDir) folder = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        int fd = (int)g_ascii_strtoll(name, NULL, 10);
        if (fd > STDERR_FILENO)
            g_array_append_val(fds, fd);
    }
    return fds;
}

void pt_descriptors_close_inherited(void)
{
    g_autoptr(GArray) fds = list_descriptors();
    for (guint i = 0; i < fds->len; i++)
        if (fcntl(g_array_index(fds, int, i), F_GETFD) == 0)
            close(g_array_index(fds, int, i));
}

void pt_descriptors_close_except(const int *kept, size_t count)
{
    g_autoptr(GArray) fds = list_descriptors();
    for (guint i = 0; i < fds->len; i++) {
        bool keep = false;
        for (size_t k = 0; k < count; k++)
            keep |= kept[k] == g_array_index(fds, int, i);
        if (!keep)
            close(g_array_index(fds, int, i));
    }
}

void pt_descriptor_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

bool pt_descriptor_is_writable(int fd)
{
    int flags = fcntl(fd, F_GETFL);
    return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

bool pt_descriptors_share_file(int first, int second)
{
    struct stat one;
    struct stat other;
    return fstat(first, &one) == 0 && fstat(second, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

bool pt_descriptor_write(int fd, const void *data, size_t length, int patience_ms)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(fd, (const char *)data + done, length - done);
        struct pollfd room = {.fd = fd, .events = POLLOUT};
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR && (errno != EAGAIN || poll(&room, 1, patience_ms) == 0))
            return false;
    }
    return true;
}
