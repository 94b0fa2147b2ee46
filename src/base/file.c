#include "base/file.h"

#include "base/compare.h"
#include "base/error.h"
#include "base/source.h"
#include "base/unicode.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

GString *pt_file_read(const char *path, const char *kind, size_t most, GError **error)
{
    g_autoptr(PtSource) source = pt_source_open(path, kind, error);
    g_autoptr(GString) text = g_string_new(NULL);
    const char *block = NULL;
    for (size_t size = 0; source && pt_source_read(source, &block, &size, error);) {
        if (!size) {
            if (g_str_has_prefix(text->str, PT_BYTE_ORDER_MARK))
                g_string_erase(text, 0, (gssize)strlen(PT_BYTE_ORDER_MARK));
            return g_steal_pointer(&text);
        }
        if (text->len + size > most) {
            pt_error_set(error, PT_ERROR_LIMIT, "%s: a %s may have at most %s; name a smaller one", path, kind,
                         pt_size_format(most).text);
            break;
        }
        g_string_append_len(text, block, (gssize)size);
    }
    return NULL;
}

GBytes *pt_file_read_plain(const char *path, size_t most)
{
    struct stat status;
    char *bytes = NULL;
    gsize size = 0;
    bool read = stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size <= most &&
                g_file_get_contents(path, &bytes, &size, NULL);
    return read ? g_bytes_new_take(bytes, size) : NULL;
}

/* GLib's message would name its temporary file, and errno may have changed since. */
static int errno_of(const GError *failure)
{
    static const int causes[] = {ENOENT, ENOTDIR, EISDIR, EACCES, EPERM, EROFS, ENOSPC, ENAMETOOLONG, EMFILE, ENOMEM};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++)
        if ((int)g_file_error_from_errno(causes[i]) == failure->code)
            return causes[i];
    return errno ? errno : EIO;
}

static bool replace(const char *path, const void *bytes, size_t size)
{
    g_autoptr(GError) failure = NULL;
    if (g_file_set_contents(path, bytes, (gssize)size, &failure))
        return true;
    errno = errno_of(failure);
    return false;
}

static bool write_through(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes, 1, size, file) == size;
    return file && fclose(file) == 0 && written;
}

bool pt_file_write(const char *path, const void *bytes, size_t size, GError **error)
{
    /* Renaming over a link, a pipe or a device would replace it. */
    struct stat status;
    bool is_plain = lstat(path, &status) != 0 || S_ISREG(status.st_mode);
    return (is_plain ? replace : write_through)(path, bytes, size) || pt_fail_errno(error, "cannot write %s", path);
}

int pt_file_open_nameless(GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "portent-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        pt_error_set_errno(error, "cannot make a temporary file in %s (TMPDIR names another folder)", g_get_tmp_dir());
    else
        unlink(path);
    return fd;
}

FILE *pt_spool_open(GError **error)
{
    int fd = pt_file_open_nameless(error);
    return fd < 0 ? NULL : fdopen(fd, "w+");
}

GBytes *pt_spool_map(FILE *spool, GError **error)
{
    if (fflush(spool) != 0) {
        pt_error_set_errno(error, "cannot write a temporary file in %s", g_get_tmp_dir());
        return NULL;
    }
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fileno(spool), FALSE, error);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

GPtrArray *pt_folder_list(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, pt_compare_texts);
    return names;
}
