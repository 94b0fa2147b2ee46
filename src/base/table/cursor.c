#include "base/table/cursor.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUFFER_BYTES (128 << 10)

/* Stops once it has copied more than a pipe may carry. */
static bool copy_all(int from, int to)
{
    char block[64 << 10];
    for (size_t all = 0; all <= PT_MAX_PIPED_BYTES;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(from, block, sizeof block));
        if (count <= 0)
            return count == 0;
        for (ssize_t done = 0, written; done < count; done += written)
            if ((written = TEMP_FAILURE_RETRY(write(to, block + done, (size_t)(count - done)))) < 0)
                return false;
        all += (size_t)count;
    }
    return true;
}

static bool spool(PtTableSource *source, GError **error)
{
    int copy = pt_file_open_nameless(error);
    if (copy < 0)
        return false;
    bool copied = copy_all(source->fd, copy) ||
                  pt_fail_errno(error, "cannot copy %s to a temporary file in %s", source->name, g_get_tmp_dir());
    close(source->fd);
    source->fd = copy;
    source->size = (uint64_t)lseek(copy, 0, SEEK_CUR);
    return copied &&
           (source->size <= PT_MAX_PIPED_BYTES ||
            pt_fail(error, PT_ERROR_LIMIT, "%s: a pipe may carry at most 1 GB; save it to a file", source->name));
}

bool pt_table_source_open(PtTableSource *source, const char *path, GError **error)
{
    bool is_stdin = strcmp(path, "-") == 0;
    source->name = pt_text_safe(is_stdin ? "standard input" : path, -1, 0);
    source->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (source->fd < 0 || fstat(source->fd, &status) != 0)
        return pt_fail_errno(error, "cannot read %s", source->name);
    if (S_ISDIR(status.st_mode))
        return pt_fail(error, PT_ERROR_INPUT, "%s is a folder; name a table in it", source->name);
    if (!S_ISREG(status.st_mode))
        return spool(source, error);
    off_t start = CLAMP(lseek(source->fd, 0, SEEK_CUR), 0, status.st_size);
    source->start = (uint64_t)start;
    source->size = (uint64_t)(status.st_size - start);
    return true;
}

void pt_table_source_open_bytes(PtTableSource *source, const char *name, GBytes *bytes)
{
    source->name = pt_text_safe(name, -1, 0);
    source->fd = -1;
    source->bytes = g_bytes_ref(bytes);
    source->size = g_bytes_get_size(bytes);
}

void pt_table_source_clear(PtTableSource *source)
{
    g_free(source->name);
    g_bytes_unref(source->bytes);
    if (source->fd >= 0)
        close(source->fd);
}

static bool read_source(const PtTableSource *source, uint64_t offset, char *into, size_t length, GError **error)
{
    if (source->bytes && length) {
        memcpy(into, (const char *)g_bytes_get_data(source->bytes, NULL) + offset, length);
        return true;
    }
    for (size_t done = 0; done < length;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(source->fd, into + done, length - done, (off_t)(source->start + offset + done)));
        if (count < 0)
            return pt_fail_errno(error, "cannot read %s", source->name);
        if (count == 0)
            return pt_fail(error, PT_ERROR_INPUT, "%s became shorter while it was read; try again", source->name);
        done += (size_t)count;
    }
    return true;
}

static void pad(PtTableCursor *cursor)
{
    memset(cursor->end, '\n', PT_CURSOR_PADDING - 1);
    cursor->end[PT_CURSOR_PADDING - 1] = '\0';
}

void pt_table_cursor_init(PtTableCursor *cursor, const PtTableLayout *layout)
{
    *cursor = (PtTableCursor){.layout = layout, .capacity = BUFFER_BYTES, .limit = UINT64_MAX};
    cursor->buffer = g_malloc(cursor->capacity + PT_CURSOR_PADDING);
    pt_table_cursor_reserve(cursor, 16);
    pt_table_cursor_seek(cursor, layout->data_offset, layout->data_line);
}

void pt_table_cursor_seek(PtTableCursor *cursor, uint64_t offset, int64_t line)
{
    cursor->at = cursor->end = cursor->buffer;
    pad(cursor);
    cursor->buffer_offset = offset;
    cursor->exhausted = cursor->in_json_array = false;
    cursor->line = cursor->row_line = line;
    cursor->cell_count = 0;
}

void pt_table_cursor_clear(PtTableCursor *cursor)
{
    g_clear_pointer(&cursor->buffer, g_free);
    g_clear_pointer(&cursor->cells, g_free);
}

bool pt_table_cursor_fill(PtTableCursor *cursor, GError **error)
{
    const PtTableSource *source = &cursor->layout->source;
    size_t kept = (size_t)(cursor->end - cursor->at);
    if (kept >= PT_TABLE_MAX_ROW_BYTES)
        return pt_fail(error, PT_ERROR_LIMIT,
                       "%s:%" G_GINT64_FORMAT ": this row is past the limit of %d MB; is a quote left open?",
                       source->name, cursor->line, PT_TABLE_MAX_ROW_BYTES >> 20);
    cursor->buffer_offset = pt_table_cursor_offset(cursor);
    memmove(cursor->buffer, cursor->at, kept);
    if (kept > cursor->capacity / 2 && cursor->capacity < PT_TABLE_MAX_ROW_BYTES) {
        cursor->capacity *= 2;
        cursor->buffer = g_realloc(cursor->buffer, cursor->capacity + PT_CURSOR_PADDING);
    }
    uint64_t offset = cursor->buffer_offset + kept;
    size_t wanted = (size_t)MIN(cursor->capacity - kept, source->size - offset);
    cursor->at = cursor->buffer;
    cursor->end = cursor->buffer + kept + wanted;
    cursor->exhausted = offset + wanted == source->size;
    pad(cursor);
    return read_source(source, offset, cursor->buffer + kept, wanted, error);
}

PtRowStatus pt_table_cursor_read_line(PtTableCursor *cursor, char **line, size_t *length, GError **error)
{
    char *stop;
    for (;;) {
        if (cursor->at == cursor->end && cursor->exhausted)
            return PT_ROW_END;
        for (stop = cursor->at; *stop != '\n' && *stop != '\r';)
            stop++;
        if (stop + 1 < cursor->end || cursor->exhausted)
            break;
        if (!pt_table_cursor_fill(cursor, error))
            return PT_ROW_FAILED;
    }
    if (cursor->at == cursor->end)
        return PT_ROW_END;
    *line = cursor->at;
    *length = (size_t)(stop - cursor->at);
    cursor->at = MIN(stop + 1 + (stop[0] == '\r' && stop[1] == '\n'), cursor->end);
    cursor->row_line = cursor->line++;
    (*line)[*length] = '\0';
    return PT_ROW_READ;
}

void pt_table_cursor_reserve(PtTableCursor *cursor, int cells)
{
    if (cells <= cursor->cell_capacity)
        return;
    cursor->cell_capacity = MAX(cells, cursor->cell_capacity * 2);
    cursor->cells = g_renew(PtCell, cursor->cells, (size_t)cursor->cell_capacity);
}

void pt_table_cursor_empty_row(PtTableCursor *cursor)
{
    cursor->cell_count = (int)cursor->layout->names->len;
    pt_table_cursor_reserve(cursor, cursor->cell_count);
    for (int i = 0; i < cursor->cell_count; i++)
        cursor->cells[i] = (PtCell){"", 0};
}

PtRowStatus pt_table_cursor_bad_row(const PtTableCursor *cursor, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = pt_text_safe(message, -1, 400);
    pt_error_set(error, PT_ERROR_INPUT, "%s:%" G_GINT64_FORMAT ": %s", cursor->layout->source.name, cursor->row_line,
                 safe);
    return PT_ROW_BAD;
}

PtRowStatus pt_table_cursor_past_limit(const PtTableCursor *cursor, GError **error, const char *what, int limit)
{
    pt_error_set(error, PT_ERROR_LIMIT,
                 "%s:%" G_GINT64_FORMAT ": this row is past the limit of %d %s; leave out what is not needed",
                 cursor->layout->source.name, cursor->row_line, limit, what);
    return PT_ROW_FAILED;
}

PtRowStatus pt_table_cursor_not_text(const PtTableCursor *cursor, GError **error)
{
    return pt_table_cursor_bad_row(
        cursor, error, "this row is not UTF-8 text (in a spreadsheet, save as CSV UTF-8; unpack a compressed file)");
}
