/* A place in a table's bytes, and the row there. Several cursors can read one table at once, which is how the reader
 * looks ahead and how the loader uses threads. Private to base/table. */
#pragma once

#include "base/table/reader.h"

/* Bytes after a cursor's data that may be read: line feeds and a last NUL, so a scan needs no check for the end. */
#define PT_CURSOR_PADDING 32

#include <string.h>

typedef struct {
    char *name; /* safe to print */
    int fd;     /* a regular file, or -1 */
    GBytes *bytes;
    uint64_t start, size;
} PtTableSource;

/* A pipe is first copied to a nameless temporary file. */
bool pt_table_source_open(PtTableSource *source, const char *path, GError **error);
void pt_table_source_open_bytes(PtTableSource *source, const char *name, GBytes *bytes);
void pt_table_source_clear(PtTableSource *source);

typedef enum {
    PT_ROW_READ,
    PT_ROW_END,
    PT_ROW_BAD,   /* the error is set, and the cursor is past the row */
    PT_ROW_FAILED /* the error is set, and reading cannot go on */
} PtRowStatus;

typedef struct PtTableCursor PtTableCursor;

/* What the top of the file says about the rest. */
typedef struct {
    PtTableSource source;
    PtRowStatus (*read_row)(PtTableCursor *cursor, GError **error);
    char separator; /* 0 for JSON and ARFF */
    GPtrArray *names;
    int required_cells;
    bool first_column_is_typed;
    GHashTable *json_columns; /* path to index + 1 */
    bool json_wrapped;        /* the rows are an array inside an object */
    GPtrArray *arff_defaults; /* what a sparse row leaves out */
    uint64_t data_offset;
    int64_t data_line;
} PtTableLayout;

struct PtTableCursor {
    const PtTableLayout *layout;
    char *buffer, *at, *end;
    size_t capacity;
    uint64_t buffer_offset;
    uint64_t limit; /* rows that start here or later are not this cursor's */
    bool exhausted; /* the buffer reaches the end of the file */
    int64_t line, row_line;
    PtCell *cells;
    int cell_count, cell_capacity;
    bool in_json_array;
};

/* Starts at the layout's first row. */
void pt_table_cursor_init(PtTableCursor *cursor, const PtTableLayout *layout);
void pt_table_cursor_seek(PtTableCursor *cursor, uint64_t offset, int64_t line);
void pt_table_cursor_clear(PtTableCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtTableCursor, pt_table_cursor_clear)

/* Keeps the bytes from `at` on and reads more after them. Fails once they are past the limit of a row. */
bool pt_table_cursor_fill(PtTableCursor *cursor, GError **error);
/* Takes the next line, without its ending and followed by a NUL. */
PtRowStatus pt_table_cursor_read_line(PtTableCursor *cursor, char **line, size_t *length, GError **error);
void pt_table_cursor_reserve(PtTableCursor *cursor, int cells);
/* Gives a row of the layout's width in which every cell is empty. */
void pt_table_cursor_empty_row(PtTableCursor *cursor);

/* Both set "FILE:LINE: message" for the current row, and return PT_ROW_BAD and PT_ROW_FAILED. */
PtRowStatus pt_table_cursor_bad_row(const PtTableCursor *cursor, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
PtRowStatus pt_table_cursor_past_limit(const PtTableCursor *cursor, GError **error, const char *what, int limit);
PtRowStatus pt_table_cursor_not_text(const PtTableCursor *cursor, GError **error);

static inline uint64_t pt_table_cursor_offset(const PtTableCursor *cursor)
{
    return cursor->buffer_offset + (uint64_t)(cursor->at - cursor->buffer);
}

#define PT_NO_BREAK_SPACE "\xc2\xa0"

/* Takes off the padding, and puts a NUL after what is left. */
static inline PtCell pt_cell_trimmed(char *text, size_t length)
{
    for (size_t pad = 1; length && pad; length -= pad) {
        char last = text[length - 1];
        pad = last == ' ' || last == '\t' || last == '\0';
        if (length >= 2 && memcmp(text + length - 2, PT_NO_BREAK_SPACE, 2) == 0)
            pad = 2;
    }
    text[length] = '\0';
    for (size_t pad = 1; length && pad; text += pad, length -= pad)
        pad = memcmp(text, PT_NO_BREAK_SPACE, 2) == 0 ? 2 : *text == ' ' || *text == '\t';
    return (PtCell){text, length};
}

/* Whether text that ends in a NUL starts like the format. */
bool pt_table_is_json(const char *text);
bool pt_table_is_arff(const char *text);

/* Each fills in `layout` from a cursor at the start of the text. */
bool pt_table_open_delimited(PtTableLayout *layout, PtTableCursor *cursor, GError **error);
bool pt_table_open_json(PtTableLayout *layout, PtTableCursor *cursor, GError **error);
bool pt_table_open_arff(PtTableLayout *layout, PtTableCursor *cursor, GError **error);

/* Cuts one row at the layout's separator, however many cells it has. */
PtRowStatus pt_delimited_split(PtTableCursor *cursor, GError **error);
/* The next row that holds data, with a cell for each column. */
PtRowStatus pt_delimited_read_row(PtTableCursor *cursor, GError **error);
/* Whether a cell holds a number or a date, as a column's name hardly does. */
bool pt_cell_is_typed(PtCell cell);
