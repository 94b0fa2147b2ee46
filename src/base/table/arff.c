/* Weka's ARFF, dense and sparse. Declared types are not used: a column is judged by its values, as in any table. */
#include "base/table/cursor.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t"

/* The next line that is not empty or a comment. */
static PtRowStatus read_statement(PtTableCursor *cursor, char **line, GError **error)
{
    for (;;) {
        size_t length;
        PtRowStatus status = pt_table_cursor_read_line(cursor, line, &length, error);
        if (status != PT_ROW_READ)
            return status;
        const char *end = *line + length;
        *line += strspn(*line, SPACES);
        if (*line == end || **line == '%')
            continue;
        return g_utf8_validate_len(*line, (size_t)(end - *line), NULL) ? PT_ROW_READ
                                                                       : pt_table_cursor_not_text(cursor, error);
    }
}

static char *unquote(char **at)
{
    char quote = **at;
    char *out = ++*at;
    for (; **at != quote; ++*at) {
        char byte = **at;
        if (byte == '\\') {
            byte = *++*at;
            byte = byte == 'n' ? '\n' : byte == 't' ? '\t' : byte == 'r' ? '\r' : byte;
        }
        if (!byte)
            return NULL;
        *out++ = byte;
    }
    ++*at;
    *at += strspn(*at, SPACES);
    return out;
}

/* Takes the value at `*at`, in place. Returns the byte that ended it, or -1 where a quote is not closed. */
static int take_value(char **at, const char *stops, PtCell *cell)
{
    *at += strspn(*at, SPACES);
    bool quoted = **at == '\'' || **at == '"';
    char *start = *at + quoted;
    char *end = quoted ? unquote(at) : (*at += strcspn(*at, stops));
    if (!end)
        return -1;
    while (!quoted && end > start && strchr(SPACES, end[-1]))
        end--;
    if (!quoted && end == start + 1 && *start == '?')
        end = start;
    int stop = (unsigned char)**at;
    *at += stop != '\0';
    *end = '\0';
    *cell = (PtCell){start, (size_t)(end - start)};
    return stop;
}

static PtRowStatus read_dense(PtTableCursor *cursor, char *at, GError **error)
{
    int width = cursor->cell_count, count = 0, stop;
    do {
        PtCell cell;
        stop = take_value(&at, ",", &cell);
        if (stop != ',' && stop != '\0')
            return pt_table_cursor_bad_row(cursor, error, "a quote is out of place in value %d", count + 1);
        if (count < width)
            cursor->cells[count] = cell;
        count += count < width || cell.length;
    } while (stop == ',');
    if (count != width)
        return pt_table_cursor_bad_row(cursor, error, "this row has %d value%s where there are %d attributes", count,
                                       count == 1 ? "" : "s", width);
    return PT_ROW_READ;
}

/* {index value, …}: what is left out is 0, or the first value of a nominal attribute. */
static PtRowStatus read_sparse(PtTableCursor *cursor, char *at, GError **error)
{
    for (int i = 0; i < cursor->cell_count; i++) {
        const char *text = cursor->layout->arff_defaults->pdata[i];
        cursor->cells[i] = (PtCell){text, strlen(text)};
    }
    int stop = at[strspn(at, SPACES)] == '}' ? '}' : ',';
    while (stop == ',') {
        char *start = at;
        long index = strtol(start, &at, 10);
        if (at == start || index < 0 || index >= cursor->cell_count)
            return pt_table_cursor_bad_row(cursor, error, "a sparse value needs an index below %d", cursor->cell_count);
        stop = take_value(&at, ",}", &cursor->cells[index]);
    }
    return stop == '}' ? PT_ROW_READ : pt_table_cursor_bad_row(cursor, error, "this sparse row does not end with }");
}

static PtRowStatus read_row(PtTableCursor *cursor, GError **error)
{
    char *line;
    PtRowStatus status = read_statement(cursor, &line, error);
    if (status != PT_ROW_READ)
        return status;
    pt_table_cursor_empty_row(cursor);
    return *line == '{' ? read_sparse(cursor, line + 1, error) : read_dense(cursor, line, error);
}

static bool skip_keyword(char **at, const char *keyword)
{
    if (g_ascii_strncasecmp(*at, keyword, strlen(keyword)) != 0)
        return false;
    *at += strlen(keyword);
    return true;
}

static PtRowStatus add_attribute(PtTableLayout *layout, PtTableCursor *cursor, char *at, GError **error)
{
    if (layout->names->len == PT_TABLE_MAX_COLUMNS)
        return pt_table_cursor_past_limit(cursor, error, "columns", PT_TABLE_MAX_COLUMNS);
    PtCell name, first = {"0", 1};
    int stop = take_value(&at, SPACES "{", &name);
    if (stop <= 0 || !name.length)
        return pt_table_cursor_bad_row(cursor, error, "an @attribute needs a name and a type");
    at += strspn(at, SPACES);
    if (stop == '{' || skip_keyword(&at, "{"))
        take_value(&at, ",}", &first);
    g_ptr_array_add(layout->names, g_strdup(name.text));
    g_ptr_array_add(layout->arff_defaults, g_strdup(first.text));
    return PT_ROW_READ;
}

bool pt_table_is_arff(const char *text)
{
    while (*(text += strspn(text, SPACES "\r\n")) == '%')
        text += strcspn(text, "\r\n");
    return g_ascii_strncasecmp(text, "@relation", 9) == 0 || g_ascii_strncasecmp(text, "@attribute", 10) == 0;
}

bool pt_table_open_arff(PtTableLayout *layout, PtTableCursor *cursor, GError **error)
{
    layout->arff_defaults = g_ptr_array_new_with_free_func(g_free);
    layout->read_row = read_row;
    PtRowStatus status;
    char *line;
    while ((status = read_statement(cursor, &line, error)) == PT_ROW_READ) {
        if (skip_keyword(&line, "@data") && layout->names->len) {
            layout->data_offset = pt_table_cursor_offset(cursor);
            layout->data_line = cursor->line;
            return true;
        }
        if (skip_keyword(&line, "@attribute"))
            status = add_attribute(layout, cursor, line, error);
        else if (!skip_keyword(&line, "@relation"))
            status = pt_table_cursor_bad_row(cursor, error, "expected @attribute lines and then @data");
        if (status != PT_ROW_READ)
            return false;
    }
    if (status == PT_ROW_END)
        pt_table_cursor_bad_row(cursor, error, "the file ends before its @data line");
    return false;
}
