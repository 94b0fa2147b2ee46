/* Rows that are JSON objects: one to a line, in arrays, or in the array that an API wraps in an object. We find where
 * each object ends, so that a file of any size streams, and jansson parses it. Objects need not share their members,
 * so the file is read twice: first for the names. */
#include "base/table/cursor.h"

#include "base/numbers.h"
#include "base/output.h"

#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
#define MAX_NAME_BYTES 1024

typedef enum {
    EXTENT_WHOLE,
    EXTENT_OPEN, /* the buffer ends first */
    EXTENT_BROKEN,
    EXTENT_TOO_DEEP
} Extent;

/* Returns the closing quote, or the line feed (the buffer's padding, at the latest) that comes before one. */
static char *end_of_string(char *at)
{
    for (at++; *at != '"' && *at != '\n'; at++)
        at += *at == '\\' && at[1] != '\n';
    return at;
}

static Extent measure_object(const PtTableCursor *cursor, char **stop)
{
    int depth = 0;
    for (char *at = cursor->at; at < cursor->end; at++) {
        if (*at == '"' && *(at = end_of_string(at)) == '\n') {
            *stop = at;
            return at >= cursor->end ? EXTENT_OPEN : EXTENT_BROKEN;
        }
        if ((*at == '{' || *at == '[') && ++depth > PT_TABLE_MAX_DEPTH)
            return EXTENT_TOO_DEEP;
        bool closed = (*at == '}' || *at == ']') && --depth == 0;
        /* Outside an array, a line that starts with a brace starts the next row. */
        if (closed || (*at == '\n' && at[1] == '{' && !cursor->in_json_array)) {
            *stop = at + closed;
            return closed ? EXTENT_WHOLE : EXTENT_BROKEN;
        }
    }
    *stop = cursor->end;
    return EXTENT_OPEN;
}

static void advance(PtTableCursor *cursor, char *to)
{
    for (const char *at = cursor->at; (at = memchr(at, '\n', (size_t)(to - at))); at++)
        cursor->line++;
    cursor->at = to;
}

static bool starts_remark(const char *text)
{
    return *text == '#' || strncmp(text, "//", 2) == 0 || strncmp(text, "```", 3) == 0;
}

/* Moves over what lies between rows. */
static PtRowStatus find_object(PtTableCursor *cursor, GError **error)
{
    for (;;) {
        if (cursor->at == cursor->end && !cursor->exhausted && !pt_table_cursor_fill(cursor, error))
            return PT_ROW_FAILED;
        cursor->row_line = cursor->line;
        if (cursor->at == cursor->end && cursor->in_json_array) {
            pt_table_cursor_bad_row(cursor, error, "the file ends inside a JSON array; was it cut short?");
            return PT_ROW_FAILED;
        }
        char byte = *cursor->at;
        if (cursor->at == cursor->end || (byte == ']' && cursor->layout->json_wrapped))
            return PT_ROW_END;
        if (byte == '{')
            return PT_ROW_READ;
        bool bracket = byte == (cursor->in_json_array ? ']' : '[');
        if (bracket || (byte && strchr(SPACES ",", byte))) {
            cursor->in_json_array ^= bracket;
            cursor->line += byte == '\n';
            cursor->at++;
            continue;
        }
        char *line;
        size_t length;
        if (pt_table_cursor_read_line(cursor, &line, &length, error) != PT_ROW_READ)
            return PT_ROW_FAILED;
        if (starts_remark(line))
            continue;
        pt_table_cursor_bad_row(cursor, error, "a row must be a JSON object, as in {\"name\": \"value\"}");
        return cursor->in_json_array ? PT_ROW_FAILED : PT_ROW_BAD;
    }
}

/* Python writes NaN and Infinity, which are not JSON. An empty array is as missing, and fits in their place. */
static void blank_out_non_numbers(char *at, const char *stop)
{
    for (; at < stop; at++) {
        if (*at == '"')
            at = end_of_string(at);
        size_t sign = *at == '-';
        size_t length = strncmp(at + sign, "NaN", 3) == 0 ? 3 : strncmp(at + sign, "Infinity", 8) == 0 ? 8 : 0;
        if (!length)
            continue;
        memset(at, ' ', sign + length);
        at[0] = '[';
        at[1] = ']';
    }
}

static PtRowStatus read_object(PtTableCursor *cursor, json_t **object, GError **error)
{
    PtRowStatus status = find_object(cursor, error);
    if (status != PT_ROW_READ)
        return status;
    char *stop;
    Extent extent;
    while ((extent = measure_object(cursor, &stop)) == EXTENT_OPEN && !cursor->exhausted)
        if (!pt_table_cursor_fill(cursor, error))
            return PT_ROW_FAILED;
    if (extent == EXTENT_TOO_DEEP)
        return pt_table_cursor_past_limit(cursor, error, "levels of nesting", PT_TABLE_MAX_DEPTH);

    json_error_t fault;
    size_t length = (size_t)(stop - cursor->at);
    *object = json_loadb(cursor->at, length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &fault);
    if (!*object) {
        blank_out_non_numbers(cursor->at, stop);
        *object = json_loadb(cursor->at, length, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &fault);
    }
    if (!*object && json_error_code(&fault) == json_error_numeric_overflow)
        *object = json_loadb(cursor->at, length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &fault);
    advance(cursor, stop);
    if (*object)
        return PT_ROW_READ;
    cursor->row_line += CLAMP(fault.line - 1, 0, cursor->line - cursor->row_line);
    pt_table_cursor_bad_row(cursor, error, "this row is not valid JSON (%s)", fault.text);
    return cursor->in_json_array && extent != EXTENT_WHOLE ? PT_ROW_FAILED : PT_ROW_BAD;
}

typedef void (*Visit)(const char *path, const json_t *value, void *data);

/* Visits each member that is not itself an object. Returns false for a path that is too long. */
static bool visit_members(json_t *object, GString *path, Visit visit, void *data)
{
    size_t prefix = path->len;
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        g_string_append(g_string_truncate(path, prefix), key);
        if (path->len > MAX_NAME_BYTES)
            return false;
        if (!json_is_object(value))
            visit(path->str, value, data);
        else if (!visit_members(value, g_string_append_c(path, '.'), visit, data))
            return false;
    }
    return true;
}

static PtRowStatus visit_row(PtTableCursor *cursor, Visit visit, void *data, GError **error)
{
    g_autoptr(json_t) object = NULL;
    PtRowStatus status = read_object(cursor, &object, error);
    if (status != PT_ROW_READ)
        return status;
    g_autoptr(GString) path = g_string_sized_new(64);
    if (!visit_members(object, path, visit, data))
        return pt_table_cursor_past_limit(cursor, error, "bytes in a name", MAX_NAME_BYTES);
    return PT_ROW_READ;
}

static PtCell keep(PtTableCursor *cursor, const char *text, size_t length)
{
    char *copy = g_string_chunk_insert_len(cursor->scratch, text, (gssize)length);
    for (char *nul = copy; (nul = memchr(nul, '\0', (size_t)(copy + length - nul)));)
        *nul = ' ';
    while (length && (copy[length - 1] == ' ' || copy[length - 1] == '\t'))
        copy[--length] = '\0';
    size_t indent = strspn(copy, " \t");
    return (PtCell){copy + indent, length - indent};
}

static PtCell cell_for(PtTableCursor *cursor, const json_t *value)
{
    char number[PT_NUMBER_SIZE];
    if (json_is_string(value))
        return keep(cursor, json_string_value(value), json_string_length(value));
    if (json_is_integer(value))
        return keep(cursor, number, pt_integer_format(json_integer_value(value), number));
    if (json_is_real(value)) {
        double real = json_real_value(value);
        if (g_ascii_strtod(g_ascii_formatd(number, sizeof number, "%.15g", real), NULL) != real)
            g_ascii_formatd(number, sizeof number, "%.17g", real);
        return keep(cursor, number, strlen(number));
    }
    if (json_is_boolean(value))
        return json_is_true(value) ? (PtCell){"true", 4} : (PtCell){"false", 5};
    char *text = json_array_size(value) ? json_dumps(value, JSON_COMPACT) : NULL;
    PtCell cell = text ? keep(cursor, text, strlen(text)) : (PtCell){"", 0};
    free(text);
    return cell;
}

static void fill_cell(const char *path, const json_t *value, void *data)
{
    PtTableCursor *cursor = data;
    int column = GPOINTER_TO_INT(g_hash_table_lookup(cursor->layout->json_columns, path)) - 1;
    if (column >= 0)
        cursor->cells[column] = cell_for(cursor, value);
}

static PtRowStatus read_row(PtTableCursor *cursor, GError **error)
{
    g_string_chunk_clear(cursor->scratch);
    pt_table_cursor_empty_row(cursor);
    return visit_row(cursor, fill_cell, cursor, error);
}

static void add_column(const char *path, const json_t *value G_GNUC_UNUSED, void *data)
{
    PtTableLayout *layout = data;
    if (g_hash_table_contains(layout->json_columns, path))
        return;
    char *name = g_strdup(path);
    g_ptr_array_add(layout->names, name);
    g_hash_table_insert(layout->json_columns, name, GINT_TO_POINTER((int)layout->names->len));
}

/* Returns the `[` of the rows where the file is one object such as {"total": 2, "issues": [{…}, {…}]}, or NULL. */
static char *find_wrapped_rows(const PtTableCursor *cursor)
{
    static const char *const keys[] = {"\"issues\"", "\"bugs\"", "\"rows\"",   "\"records\"",
                                       "\"items\"",  "\"data\"", "\"results\""};
    char *stop = cursor->end;
    if (*cursor->at != '{' ||
        (measure_object(cursor, &stop) == EXTENT_WHOLE && stop + strspn(stop, SPACES) < cursor->end))
        return NULL;
    int depth = 0;
    for (char *at = cursor->at; at < stop; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"')
            continue;
        const char *key = at;
        at = end_of_string(at);
        char *value = at + 1 + strspn(at + 1, SPACES ":");
        if (depth != 1 || value >= stop || *value != '[' || value[1 + strspn(value + 1, SPACES)] != '{')
            continue;
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            if (strncmp(key, keys[i], strlen(keys[i])) == 0)
                return value;
    }
    return NULL;
}

static size_t preamble_length(const char *text)
{
    const char *at = text;
    while (starts_remark(at += strspn(at, SPACES)))
        at += strcspn(at, "\r\n");
    return (size_t)(at - text);
}

bool pt_table_is_json(const char *text)
{
    text += preamble_length(text);
    if (*text != '{' && *text != '[')
        return false;
    const char *next = text + 1 + preamble_length(text + 1);
    return *next && strchr(*text == '{' ? "\"}'" : "{[]", *next);
}

bool pt_table_open_json(PtTableLayout *layout, PtTableCursor *cursor, GError **error)
{
    advance(cursor, cursor->at + preamble_length(cursor->at));
    char *rows = find_wrapped_rows(cursor);
    if (rows)
        advance(cursor, rows);
    layout->json_wrapped = rows != NULL;
    layout->json_columns = g_hash_table_new(g_str_hash, g_str_equal);
    layout->read_row = read_row;
    layout->data_offset = pt_table_cursor_offset(cursor);
    layout->data_line = cursor->line;

    g_autoptr(GError) first_fault = NULL;
    for (;;) {
        g_autoptr(GError) fault = NULL;
        PtRowStatus status = visit_row(cursor, add_column, layout, &fault);
        if (layout->names->len > PT_TABLE_MAX_COLUMNS) {
            pt_table_cursor_past_limit(cursor, error, "columns", PT_TABLE_MAX_COLUMNS);
            return false;
        }
        if (status == PT_ROW_FAILED || (status == PT_ROW_END && first_fault && !layout->names->len)) {
            g_propagate_error(error, fault ? g_steal_pointer(&fault) : g_steal_pointer(&first_fault));
            return false;
        }
        if (status == PT_ROW_END)
            return true;
        if (!first_fault)
            first_fault = g_steal_pointer(&fault);
    }
}
