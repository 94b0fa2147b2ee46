#include "base/table/reader_state.h"

#include "base/numbers.h"
#include "base/slice.h"
#include "base/table/names.h"
#include "base/unicode.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

bool pt_table_options_parse(PtTableOptions *options, const char *date_order, const char *decimal_mark, GError **error)
{
    if (date_order) {
        options->date_order = g_ascii_strcasecmp(date_order, "dmy") == 0   ? PT_DATE_ORDER_DMY
                              : g_ascii_strcasecmp(date_order, "mdy") == 0 ? PT_DATE_ORDER_MDY
                              : g_ascii_strcasecmp(date_order, "ymd") == 0 ? PT_DATE_ORDER_YMD
                                                                           : PT_DATE_ORDER_UNKNOWN;
        if (!options->date_order)
            return pt_fail(error, PT_ERROR_USAGE, "--date-order takes dmy, mdy or ymd");
    }
    if (decimal_mark) {
        if (strcmp(decimal_mark, ".") != 0 && strcmp(decimal_mark, ",") != 0)
            return pt_fail(error, PT_ERROR_USAGE, "--decimal-mark takes a point (.) or a comma (,)");
        options->decimal_mark = decimal_mark[0];
    }
    return true;
}

static bool read_layout(PtTableLayout *layout, GError **error)
{
    g_auto(PtTableCursor) cursor = {0};
    pt_table_cursor_init(&cursor, layout);
    if (!pt_table_cursor_fill(&cursor, error))
        return false;
    if (g_str_has_prefix(cursor.at, PT_BYTE_ORDER_MARK))
        cursor.at += strlen(PT_BYTE_ORDER_MARK);
    if (pt_table_is_json(cursor.at))
        return pt_table_open_json(layout, &cursor, error);
    if (pt_table_is_arff(cursor.at))
        return pt_table_open_arff(layout, &cursor, error);
    return pt_table_open_delimited(layout, &cursor, error);
}

static PtTableReader *reader_new(const PtTableOptions *options)
{
    PtTableReader *reader = g_new0(PtTableReader, 1);
    if (options)
        reader->options = *options;
    reader->layout.names = g_ptr_array_new_with_free_func(g_free);
    reader->layout.data_line = 1;
    reader->identifier = g_string_new(NULL);
    return reader;
}

static bool start(PtTableReader *reader, GError **error)
{
    if (!read_layout(&reader->layout, error))
        return false;
    pt_table_cursor_init(&reader->cursor, &reader->layout);
    reader->index = pt_name_index_new(reader->layout.names);
    reader->spelling = pt_spelling_new(&reader->layout, &reader->options);
    return true;
}

PtTableReader *pt_table_reader_open(const char *path, const PtTableOptions *options, GError **error)
{
    g_autoptr(PtTableReader) reader = reader_new(options);
    return pt_table_source_open(&reader->layout.source, path, error) && start(reader, error) ? g_steal_pointer(&reader)
                                                                                             : NULL;
}

PtTableReader *pt_table_reader_open_bytes(const char *name, GBytes *bytes, const PtTableOptions *options,
                                          GError **error)
{
    g_autoptr(PtTableReader) reader = reader_new(options);
    pt_table_source_open_bytes(&reader->layout.source, name, bytes);
    return start(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void pt_table_reader_free(PtTableReader *reader)
{
    if (!reader)
        return;
    g_string_free(reader->identifier, TRUE);
    pt_name_index_free(reader->index);
    pt_spelling_free(reader->spelling);
    pt_table_cursor_clear(&reader->cursor);
    pt_table_source_clear(&reader->layout.source);
    g_clear_pointer(&reader->layout.json_columns, g_hash_table_unref);
    g_clear_pointer(&reader->layout.arff_defaults, g_ptr_array_unref);
    g_ptr_array_unref(reader->layout.names);
    g_free(reader);
}

int pt_table_reader_column_count(const PtTableReader *reader)
{
    return (int)reader->layout.names->len;
}

const char *pt_table_reader_column_name(const PtTableReader *reader, int column)
{
    return reader->layout.names->pdata[column];
}

int pt_table_reader_find(const PtTableReader *reader, const char *names)
{
    return pt_names_find(reader->index, names);
}

int pt_table_reader_require(const PtTableReader *reader, const char *names, GError **error)
{
    return pt_names_require(reader->index, names, reader->layout.source.name, error);
}

int pt_table_reader_find_repeat(const PtTableReader *reader, int column)
{
    return column < 0 ? -1 : pt_names_find_repeat(reader->index, column);
}

void pt_table_refuse_bad_row(GError **error, GError *fault)
{
    pt_error_set(error, PT_ERROR_INPUT, "%s; mend it, or pass --skip-bad-rows", fault->message);
}

bool pt_table_reader_next(PtTableReader *reader, GError **error)
{
    for (;;) {
        g_autoptr(GError) fault = NULL;
        PtRowStatus status = reader->layout.read_row(&reader->cursor, &fault);
        if (status == PT_ROW_READ)
            return true;
        reader->cursor.cell_count = 0;
        if (status == PT_ROW_BAD && reader->options.on_bad_row) {
            reader->options.on_bad_row(fault->message, reader->options.on_bad_row_data);
            continue;
        }
        if (status == PT_ROW_BAD)
            pt_table_refuse_bad_row(error, fault);
        else if (status == PT_ROW_FAILED)
            g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
}

PtCell pt_table_reader_cell(const PtTableReader *reader, int column)
{
    return column >= 0 && column < reader->cursor.cell_count ? reader->cursor.cells[column] : (PtCell){"", 0};
}

const char *pt_table_reader_text(const PtTableReader *reader, int column)
{
    return pt_table_reader_cell(reader, column).text;
}

static bool located(const PtTableReader *reader, bool succeeded, GError **error)
{
    if (!succeeded)
        g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", reader->layout.source.name, reader->cursor.row_line);
    return succeeded;
}

static bool read_as(PtTableReader *reader, PtSpellingKind kind, int column, double *value, GError **error)
{
    PtCell cell = pt_table_reader_cell(reader, column);
    *value = NAN;
    return !cell.length || located(reader, pt_spelling_read(reader->spelling, kind, column, cell, value, error), error);
}

static bool refuse(PtTableReader *reader, int column, const char *problem, GError **error)
{
    PtCell cell = pt_table_reader_cell(reader, column);
    return located(reader, pt_spelling_refuse(reader->spelling, column, cell, problem, error), error);
}

bool pt_table_reader_number(PtTableReader *reader, int column, double *value, GError **error)
{
    return read_as(reader, PT_SPELLING_NUMBER, column, value, error);
}

bool pt_table_reader_date(PtTableReader *reader, int column, double *seconds, GError **error)
{
    PtCell cell = pt_table_reader_cell(reader, column);
    if (cell.length && pt_date_parse_iso(cell.text, cell.length, seconds) == cell.length)
        return true;
    if (!pt_spelling_fits(PT_SPELLING_NUMBER, cell))
        return read_as(reader, PT_SPELLING_DATE, column, seconds, error);
    if (!read_as(reader, PT_SPELLING_NUMBER, column, seconds, error))
        return false;
    *seconds = pt_date_from_number(*seconds);
    return fabs(*seconds) < 1e11 ||
           refuse(reader, column, "is too large to be a date; write it like 2024-01-31", error);
}

bool pt_table_reader_duration(PtTableReader *reader, int column, double *seconds, GError **error)
{
    PtCell cell = pt_table_reader_cell(reader, column);
    bool has_unit = cell.length && (g_ascii_isalpha(cell.text[cell.length - 1]) || memchr(cell.text, ':', cell.length));
    if (!has_unit || pt_value_is_missing(cell.text, cell.length))
        return read_as(reader, PT_SPELLING_NUMBER, column, seconds, error);
    return pt_duration_parse(cell.text, seconds, NULL) ||
           refuse(reader, column, "is not a duration; write it in seconds, or like 1m30s or 0:01:30", error);
}

bool pt_table_reader_boolean(PtTableReader *reader, int column, double *value, GError **error)
{
    PtCell cell = pt_table_reader_cell(reader, column);
    bool truth;
    bool known = pt_boolean_parse(cell.text, cell.length, &truth);
    *value = known ? (double)truth : (double)NAN;
    return known || pt_value_is_missing(cell.text, cell.length) ||
           refuse(reader, column, "is not true or false; write true, false, yes, no, 1 or 0", error);
}

const char *pt_table_reader_optional(const PtTableReader *reader, int column)
{
    PtCell cell = pt_table_reader_cell(reader, column);
    return pt_value_is_missing(cell.text, cell.length) ? "" : cell.text;
}

/* Appends groups of three digits, and tells whether they are all of `rest`. A point is no separator here, since 12.100
 * names a build on some systems. */
static bool join_thousands(PtSlice rest, GString *digits)
{
    while (pt_slice_take(&rest, ",") || pt_slice_take(&rest, "\u00a0") || pt_slice_take(&rest, "\u202f")) {
        if (strspn(rest.at, DIGITS) != 3)
            return false;
        g_string_append_len(digits, rest.at, 3);
        rest.at += 3;
    }
    return rest.at == rest.end;
}

bool pt_table_reader_identifier(PtTableReader *reader, int column, PtCell *name, GError **error)
{
    *name = pt_table_reader_cell(reader, column);
    const char *mark = name->text;
    while (g_ascii_isdigit(*mark))
        mark++;
    if (mark == name->text && pt_value_is_missing(name->text, name->length))
        *name = (PtCell){"", 0};
    if (mark == name->text || !name->length || !*mark)
        return true;
    bool has_fraction = *mark == '.' || *mark == ',';
    if (has_fraction && g_str_has_prefix(mark + 1 + strspn(mark + 1, DIGITS), "E+"))
        return pt_table_reader_fail(reader, error, "a spreadsheet has rounded \"%s\"; save column \"%s\" as text",
                                    name->text, pt_table_reader_column_name(reader, column));
    GString *whole = g_string_append_len(g_string_truncate(reader->identifier, 0), name->text, mark - name->text);
    if ((has_fraction && strcmp(mark + 1, "0") == 0) ||
        (whole->len <= 3 && join_thousands((PtSlice){mark, name->text + name->length}, whole)))
        *name = (PtCell){whole->str, whole->len};
    return true;
}

int64_t pt_table_reader_line(const PtTableReader *reader)
{
    return reader->cursor.row_line;
}

void pt_table_reader_error(const PtTableReader *reader, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pt_table_cursor_bad_row(&reader->cursor, error, "%s", message);
}
