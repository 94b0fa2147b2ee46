/* Rows of CSV and its kin. A row is first measured, 16 bytes a step, without changing the buffer, so that it can be
 * measured again after a refill. Only then are its cells trimmed, unquoted and ended, in place. */
#include "base/table/cursor.h"

#include "base/numbers.h"
#include "base/output/formula.h"
#include "base/unicode.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef signed char Bytes __attribute__((vector_size(16)));

/* The index of the first byte that is set, or 16. */
static inline int first_set(Bytes hits)
{
#ifdef __SSE2__
    return __builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)hits) | 0x10000);
#else
    uint64_t halves[2];
    memcpy(halves, &hits, sizeof halves);
    return halves[0]   ? __builtin_ctzll(GUINT64_FROM_LE(halves[0])) / 8
           : halves[1] ? 8 + __builtin_ctzll(GUINT64_FROM_LE(halves[1])) / 8
                       : 16;
#endif
}

/* Finds `wanted`, a control character or a byte outside ASCII. */
static inline char *find_stop(char *at, Bytes wanted)
{
    for (;; at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, at, sizeof bytes);
        int index = first_set((bytes == wanted) | (bytes < ' '));
        if (index < (int)sizeof(Bytes))
            return at + index;
    }
}

static inline Bytes repeated(char byte)
{
    return (Bytes){0} + (signed char)byte;
}

static inline bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

typedef struct {
    char separator;
    const char *end;
    int inner_lines;
    bool unusual; /* holds bytes that must be checked as UTF-8 */
    const char *fault;
} Row;

static inline char *end_of_bare_cell(Row *row, char *at, Bytes separator)
{
    for (;;) {
        at = find_stop(at, separator);
        if (G_LIKELY(*at == row->separator || is_line_end(*at)))
            return at;
        row->unusual = true;
        for (at++; (signed char)*at < 0;)
            at++;
    }
}

/* For a cell that may be in quotes. Returns the separator or line end after it, or where it met a fault. */
static char *end_of_quoted_cell(Row *row, char *start, bool *quoted)
{
    char *at = start;
    while (*at == ' ')
        at++;
    if (*at != '"')
        return end_of_bare_cell(row, start, repeated(row->separator));
    int lines = 0;
    for (at++;; at++) {
        at = find_stop(at, repeated('"'));
        if (at >= row->end) {
            row->fault = "a quote opens here and never closes";
            return at;
        }
        if (*at == '"' && *++at != '"')
            break;
        lines += *at == '\n';
        row->unusual |= (signed char)*at <= 0;
    }
    while (*at == ' ' || (*at == '\t' && row->separator != '\t'))
        at++;
    *quoted = *at == row->separator || is_line_end(*at);
    if (*quoted) {
        row->inner_lines += lines;
        return at;
    }
    if (lines) {
        row->fault = "a quote opens here, and the one that closes it is in the middle of a cell";
        return at;
    }
    /* "Save" button is broken: a file that quotes nothing. */
    return end_of_bare_cell(row, start, repeated(row->separator));
}

/* While a row is measured, this bit of a cell's length says that it is in quotes. */
#define QUOTED ((size_t)1 << 30)

/* Returns the line end after the row, or where it met a fault or its limit of cells. */
static char *measure_row(PtTableCursor *cursor, Row *row)
{
    Bytes separator = repeated(row->separator);
    char *at = cursor->at;
    int count = 0;
    for (;; at++) {
        if (G_UNLIKELY(count == cursor->cell_capacity))
            pt_table_cursor_reserve(cursor, count + 1);
        char *start = at;
        if (G_LIKELY(*at != '"' && *at != ' ')) {
            at = end_of_bare_cell(row, at, separator);
            cursor->cells[count++] = (PtCell){start, (size_t)(at - start)};
        } else {
            bool quoted = false;
            at = end_of_quoted_cell(row, at, &quoted);
            cursor->cells[count++] = (PtCell){start, (size_t)(at - start) | (quoted ? QUOTED : 0)};
            if (row->fault)
                break;
        }
        if (*at != row->separator || count > PT_TABLE_MAX_COLUMNS)
            break;
    }
    cursor->cell_count = count;
    return at;
}

/* Halves doubled quotes and turns CRLF into LF. Returns the new end. */
static char *unescape(char *at, const char *end)
{
    size_t length = (size_t)(end - at);
    if (!memchr(at, '"', length) && !memchr(at, '\r', length))
        return at + length;
    char *out = at;
    for (; at < end; at++) {
        at += *at == '"' || (*at == '\r' && at[1] == '\n');
        *out++ = *at;
    }
    return out;
}

static G_GNUC_NO_INLINE void clean_cell(PtCell *cell)
{
    PtCell clean = pt_cell_trimmed((char *)cell->text, cell->length & ~QUOTED);
    if (cell->length & QUOTED) {
        char *start = (char *)clean.text + 1;
        size_t length = (size_t)(unescape(start, start + clean.length - 2) - start);
        clean = pt_cell_trimmed(start, pt_formula_unguard_parts(start, length));
    }
    if (clean.text[0] == '\'' && pt_formula_needs_guard(clean.text + 1, clean.length - 1))
        clean = pt_cell_trimmed((char *)clean.text + 1, clean.length - 1);
    *cell = clean;
}

static inline void end_cells(PtTableCursor *cursor)
{
    PtCell *last = cursor->cells + cursor->cell_count;
    for (PtCell *cell = cursor->cells; cell < last; cell++) {
        char *text = (char *)cell->text;
        size_t length = cell->length;
        /* Quotes, apostrophes and padding all sort before '(', as does a no-break space in signed bytes. */
        if (G_UNLIKELY(length && ((signed char)text[0] < '(' || (signed char)text[length - 1] <= ' ')))
            clean_cell(cell);
        else
            text[length] = '\0';
    }
}

static bool cells_are_text(const PtTableCursor *cursor)
{
    for (int i = 0; i < cursor->cell_count; i++)
        if (!g_utf8_validate_len(cursor->cells[i].text, cursor->cells[i].length, NULL))
            return false;
    return true;
}

PtRowStatus pt_delimited_split(PtTableCursor *cursor, GError **error)
{
    Row row;
    char *stop;
    for (;;) {
        if ((cursor->at == cursor->end && cursor->exhausted) || pt_table_cursor_offset(cursor) >= cursor->limit)
            return PT_ROW_END;
        row = (Row){.separator = cursor->layout->separator, .end = cursor->end};
        stop = measure_row(cursor, &row);
        if (G_LIKELY(stop + 1 < cursor->end) || (cursor->exhausted && cursor->at < cursor->end))
            break;
        if (!pt_table_cursor_fill(cursor, error))
            return PT_ROW_FAILED;
    }
    cursor->row_line = cursor->line;
    if (G_UNLIKELY(cursor->cell_count > PT_TABLE_MAX_COLUMNS))
        return pt_table_cursor_past_limit(cursor, error, "columns", PT_TABLE_MAX_COLUMNS);
    if (G_UNLIKELY(row.fault)) {
        char *line;
        size_t length;
        if (pt_table_cursor_read_line(cursor, &line, &length, error) == PT_ROW_FAILED)
            return PT_ROW_FAILED;
        return pt_table_cursor_bad_row(cursor, error, "%s", row.fault);
    }
    cursor->at = MIN(stop + 1 + (stop[0] == '\r' && stop[1] == '\n'), cursor->end);
    cursor->line += 1 + row.inner_lines;
    end_cells(cursor);
    return !row.unusual || cells_are_text(cursor) ? PT_ROW_READ : pt_table_cursor_not_text(cursor, error);
}

bool pt_cell_is_typed(PtCell cell)
{
    char mark = '\0';
    PtDateOrder order = PT_DATE_ORDER_UNKNOWN;
    double value;
    return pt_number_parse(cell.text, cell.length, &mark, &value) != PT_NUMBER_INVALID ||
           pt_date_parse(cell.text, cell.length, &order, &value) != PT_DATE_INVALID;
}

static int count_empty(const PtTableCursor *cursor, int from)
{
    int empty = 0;
    for (int i = from; i < cursor->cell_count; i++)
        empty += !cursor->cells[i].length;
    return empty;
}

/* Files joined end to end. */
static bool repeats_header(const PtTableCursor *cursor)
{
    const GPtrArray *names = cursor->layout->names;
    if (names->len < 2 || cursor->cell_count < (int)names->len)
        return false;
    for (guint i = names->len; i-- > 0;) {
        const char *name = names->pdata[i];
        const char *text = cursor->cells[i].text;
        if (i == 0 && g_str_has_prefix(text, PT_BYTE_ORDER_MARK))
            text += 3;
        if (*text != *name || strcmp(text, name) != 0)
            return i == 0 && !*text;
    }
    return true;
}

static bool holds_no_data(const PtTableCursor *cursor)
{
    const PtCell *first = cursor->cells;
    /* In a table of one column, "" is a missing value; its text starts after the quote. */
    if (!first->length && cursor->layout->names->len == 1 && first->text > cursor->buffer && first->text[-1] == '"')
        return false;
    if (!first->length && count_empty(cursor, 0) == cursor->cell_count)
        return true;
    return (cursor->cell_count == 1 && strcmp(first->text, "```") == 0) || repeats_header(cursor);
}

/* A spreadsheet's sum at the foot of the table. */
static bool is_totals_row(const PtTableCursor *cursor)
{
    static const char *const labels[] = {"total", "totals", "total:", "sum", "grand total", "summe", "gesamt"};
    const PtTableLayout *layout = cursor->layout;
    bool labelled = false;
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        labelled |= g_ascii_strcasecmp(cursor->cells[0].text, labels[i]) == 0;
    if (!labelled || !(layout->first_column_is_typed || count_empty(cursor, 1) > 0))
        return false;
    for (int i = 1; i < cursor->cell_count; i++)
        if (cursor->cells[i].length && !pt_cell_is_typed(cursor->cells[i]))
            return false;
    g_auto(PtTableCursor) ahead = {0};
    pt_table_cursor_init(&ahead, layout);
    pt_table_cursor_seek(&ahead, pt_table_cursor_offset(cursor), cursor->line);
    PtRowStatus status;
    do
        status = pt_delimited_split(&ahead, NULL);
    while (status == PT_ROW_READ && holds_no_data(&ahead));
    return status == PT_ROW_END;
}

static PtRowStatus fit_to_header(PtTableCursor *cursor, GError **error)
{
    int width = (int)cursor->layout->names->len;
    int count = cursor->cell_count;
    if (count < cursor->layout->required_cells || (count > width && count_empty(cursor, width) < count - width))
        return pt_table_cursor_bad_row(cursor, error, "this row has %d cell%s where the header has %d%s", count,
                                       count == 1 ? "" : "s", width,
                                       count > width ? " (a cell that holds the separator needs quotes)" : "");
    pt_table_cursor_reserve(cursor, width);
    for (int i = count; i < width; i++)
        cursor->cells[i] = (PtCell){"", 0};
    cursor->cell_count = width;
    return PT_ROW_READ;
}

PtRowStatus pt_delimited_read_row(PtTableCursor *cursor, GError **error)
{
    const uint64_t foot_bytes = 4096;
    PtRowStatus status;
    do
        status = pt_delimited_split(cursor, error);
    while (status == PT_ROW_READ && holds_no_data(cursor));
    if (status != PT_ROW_READ)
        return status;
    if (cursor->layout->source.size - pt_table_cursor_offset(cursor) < foot_bytes && is_totals_row(cursor))
        return pt_table_cursor_bad_row(cursor, error, "this is a row of totals, not a record");
    return cursor->cell_count == (int)cursor->layout->names->len ? PT_ROW_READ : fit_to_header(cursor, error);
}
