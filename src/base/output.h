/* The one writer of results: summary fields and tables of typed cells, as text, CSV or JSON.
 *
 *     g_autoptr(PtOutput) out = pt_output_new(stdout, format);
 *     pt_output_int(pt_output_field(out, "runs"), 12);
 *     pt_output_table(out, "alerts", PT_NAMES("job", "alert_line"));
 *     pt_output_text(out, job);
 *     pt_output_int(out, line);            a row ends with its last cell
 *     return pt_output_finish(out, error);
 *
 * JSON is one object, with a member per field and an array of objects per table. CSV is the first table alone or,
 * where there is none, the fields as one row. Both stream. Text aligns its columns. */
#pragma once

#include "base/json.h"

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

typedef enum {
    PT_FORMAT_TEXT,
    PT_FORMAT_JSON,
    PT_FORMAT_CSV
} PtFormat;

/* A NULL-terminated list of names. */
#define PT_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct PtOutput PtOutput;

PtOutput *pt_output_new(FILE *file, PtFormat format);
/* Ends the result, flushes, and reports any write that failed. */
bool pt_output_finish(PtOutput *output, GError **error);
/* Without pt_output_finish, what is still buffered is dropped. */
void pt_output_free(PtOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtOutput, pt_output_free)

/* What `write` puts out, in memory and followed by a NUL. */
typedef bool (*PtOutputFunc)(PtOutput *output, const void *data, GError **error);
GBytes *pt_output_capture(PtFormat format, PtOutputFunc write, const void *data, GError **error);

PtFormat pt_output_format(const PtOutput *output);

/* The next cell is the value of this summary field. Ends the current table. Returns `output`. */
PtOutput *pt_output_field(PtOutput *output, const char *name);
/* Starts a table; the cells that follow fill its rows. The names are copied. */
void pt_output_table(PtOutput *output, const char *name, const char *const *columns);
/* A line for people; CSV and JSON leave it out. Ends the current table. */
void pt_output_note(PtOutput *output, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Cells. NULL and NAN are missing. Text may hold any bytes. */
void pt_output_missing(PtOutput *output);
void pt_output_text(PtOutput *output, const char *text);
void pt_output_text_len(PtOutput *output, const char *text, size_t length);
void pt_output_int(PtOutput *output, int64_t value);
/* People see `decimals` places. CSV and JSON keep nine significant digits, so that a ranking survives. */
void pt_output_number(PtOutput *output, double value, int decimals);
/* yes or no; 1 or 0 in CSV; true or false in JSON. */
void pt_output_bool(PtOutput *output, bool value);
/* People see "12.5%", "3m 20s" and "1.5 MB"; CSV and JSON get the plain number. */
void pt_output_share(PtOutput *output, double share);
void pt_output_duration(PtOutput *output, double seconds);
void pt_output_size(PtOutput *output, uint64_t bytes);
/* Seconds since 1970, written as ISO 8601 in UTC. */
void pt_output_date(PtOutput *output, double seconds);
/* A nested value, whose reference is taken over. Text and CSV join an array of plain values with "; ". */
void pt_output_json(PtOutput *output, json_t *value);

/* Writes `value` as one line, and flushes. */
bool pt_json_write(FILE *file, const json_t *value, GError **error);
