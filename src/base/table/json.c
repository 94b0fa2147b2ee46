/* Rows that are JSON objects: one to a line, in arrays, or in the array that an API wraps in an object. We find where
 * each object ends, so that a file of any size streams. Objects need not share their members,
 * so the file is read twice: first for the names. */
#include "base/table/cursor.h"

#include "base/table/json_object.h"

#include <string.h>

#define SPACES " \t\r\n"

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
        if (*at != '\n' && (*at | 0x26) != 0x7F) /* every bracket passes this test, and little else does */
            continue;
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

static PtRowStatus walk_row(PtTableCursor *cursor, PtJsonWalk *walk, GError **error)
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

    char *start = cursor->at;
    advance(cursor, stop);
    if (pt_json_walk_object(walk, start, stop))
        return PT_ROW_READ;
    cursor->row_line += extent == EXTENT_WHOLE ? walk->lines : 0;
    pt_table_cursor_bad_row(cursor, error, "this row is not valid JSON (%s)", walk->fault);
    return cursor->in_json_array && extent != EXTENT_WHOLE ? PT_ROW_FAILED : PT_ROW_BAD;
}

typedef struct {
    const PtTableLayout *layout;
    PtCell *cells; /* NULL while the names are gathered */
    guint next;    /* members mostly come in the same order */
} Row;

static const char *place_member(const char *path, PtCell cell, void *data)
{
    Row *row = data;
    GPtrArray *names = row->layout->names;
    if (row->next < names->len && strcmp(names->pdata[row->next], path) == 0)
        row->next++;
    else
        row->next = GPOINTER_TO_UINT(g_hash_table_lookup(row->layout->json_columns, path));
    if (!row->next && !row->cells && names->len <= PT_TABLE_MAX_COLUMNS) {
        g_ptr_array_add(names, g_strdup(path));
        row->next = names->len;
        g_hash_table_insert(row->layout->json_columns, names->pdata[row->next - 1], GUINT_TO_POINTER(row->next));
    }
    if (!row->next || !row->cells || !cell.length)
        return NULL;
    if (row->cells[row->next - 1].length)
        return "a name occurs twice";
    row->cells[row->next - 1] = cell;
    return NULL;
}

static PtRowStatus read_row(PtTableCursor *cursor, GError **error)
{
    pt_table_cursor_empty_row(cursor);
    Row row = {cursor->layout, cursor->cells, 0};
    PtRowStatus status = walk_row(cursor, &(PtJsonWalk){.visit = place_member, .data = &row}, error);
    for (int i = 0; status == PT_ROW_READ && i < cursor->cell_count; i++)
        if (cursor->cells[i].length)
            cursor->cells[i] = pt_cell_trimmed((char *)cursor->cells[i].text, cursor->cells[i].length);
    return status;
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
        Row row = {.layout = layout};
        PtRowStatus status = walk_row(cursor, &(PtJsonWalk){.visit = place_member, .data = &row}, &fault);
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
