/* The one table reader, row by row: CSV, TSV, JSON Lines, a JSON array and ARFF. See docs/tables.md.
 *
 *     g_autoptr(PtTableReader) reader = pt_table_reader_open(path, options, error);
 *     int job = pt_table_reader_require(reader, "job|job_name", error);
 *     g_autoptr(GError) failure = NULL;
 *     while (pt_table_reader_next(reader, &failure))
 *         use(pt_table_reader_text(reader, job));
 *     if (failure) ...
 */
#pragma once

#include "base/dates.h"
#include "base/error.h"

#include <stdint.h>

#define PT_TABLE_MAX_ROW_BYTES (16 << 20)
#define PT_TABLE_MAX_COLUMNS 16384
#define PT_TABLE_MAX_DEPTH 32

/* All zero, or a NULL pointer, is the default. */
typedef struct {
    PtDateOrder date_order; /* --date-order; else found from each column */
    char decimal_mark;      /* --decimal-mark, '.' or ','; else found from each column */
    /* Where set, a malformed row is reported here and skipped; else it is an error. */
    void (*on_bad_row)(const char *message, void *data);
    void *on_bad_row_data;
} PtTableOptions;

/* Sets the options from the values of --date-order and --decimal-mark, either of which may be NULL. */
bool pt_table_options_parse(PtTableOptions *options, const char *date_order, const char *decimal_mark, GError **error);

/* Unpadded, valid UTF-8, with a NUL after it. */
typedef struct {
    const char *text;
    size_t length;
} PtCell;

typedef struct PtTableReader PtTableReader;

/* Reads up to the header. The path "-" is standard input. The content decides the format, not the name. */
PtTableReader *pt_table_reader_open(const char *path, const PtTableOptions *options, GError **error);
/* `name` stands for the file in messages. */
PtTableReader *pt_table_reader_open_bytes(const char *name, GBytes *bytes, const PtTableOptions *options,
                                          GError **error);
void pt_table_reader_free(PtTableReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtTableReader, pt_table_reader_free)

/* Nested JSON members are named by their path, as in "fields.status.name". */
int pt_table_reader_column_count(const PtTableReader *reader);
const char *pt_table_reader_column_name(const PtTableReader *reader, int column);
/* Returns the column with the first of `names` ("started_at|start|date") that exists, or -1. Letter case, spaces,
 * underscores and hyphens do not count. */
int pt_table_reader_find(const PtTableReader *reader, const char *names);
/* The same, with an error that lists the columns there are. */
int pt_table_reader_require(const PtTableReader *reader, const char *names, GError **error);
/* Returns the next column that has the same name as `column`, or -1. */
int pt_table_reader_find_repeat(const PtTableReader *reader, int column);

/* Moves to the next row. Returns false at the end, and also, with `error` set, on a failure. */
bool pt_table_reader_next(PtTableReader *reader, GError **error);

/* The current row's cells, valid until the next row. Column -1 is always empty, which serves optional columns. */
PtCell pt_table_reader_cell(const PtTableReader *reader, int column);
const char *pt_table_reader_text(const PtTableReader *reader, int column);
/* The text of a name that a row may lack: empty also for the NULL or NA that databases and data frames write there. */
const char *pt_table_reader_optional(const PtTableReader *reader, int column);
/* Typed cells; a missing one is NAN. Where a value is ambiguous, the rest of its column decides, or it is an error. */
bool pt_table_reader_number(PtTableReader *reader, int column, double *value, GError **error);
bool pt_table_reader_date(PtTableReader *reader, int column, double *seconds, GError **error);
bool pt_table_reader_duration(PtTableReader *reader, int column, double *seconds, GError **error);
bool pt_table_reader_boolean(PtTableReader *reader, int column, double *value, GError **error);

/* The line on which the current row starts. */
int64_t pt_table_reader_line(const PtTableReader *reader);
/* A name that may be a number which a data frame or a spreadsheet took for a quantity: 1003.0 and 1,003 are 1003,
 * 1.03E+10 is refused, and a missing one is empty. Valid until the next call. */
bool pt_table_reader_identifier(PtTableReader *reader, int column, PtCell *name, GError **error);

/* Sets PT_ERROR_INPUT to "FILE:LINE: message", for a row that the caller refuses. */
void pt_table_reader_error(const PtTableReader *reader, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define pt_table_reader_fail(reader, error, ...) (pt_table_reader_error(reader, error, __VA_ARGS__), false)
