/* Finds the separator and the header of delimited text. Each separator is tried on the first rows; under each, the
 * header is the first row that is no title; the separator that makes the most rows fit their header wins. */
#include "base/table/cursor.h"

#include <string.h>

#define SAMPLE_ROWS 64
#define SAMPLE_BYTES (1 << 20)
#define MAX_TITLE_ROWS 30
#define MAX_UNIT_LENGTH 12

typedef struct {
    uint64_t offset;
    int64_t line;
    int count;  /* cells */
    int used;   /* cells up to the last that is not empty */
    int filled; /* cells that are not empty */
    int typed;  /* numbers and dates */
    int dashes, units;
    bool first_filled, first_typed, commented;
} Shape;

typedef struct {
    char separator;
    Shape rows[SAMPLE_ROWS];
    int count;
    int header;
    int fitting;
} Sample;

static bool is_unit(PtCell cell)
{
    return cell.length >= 3 && cell.length <= MAX_UNIT_LENGTH && strchr("([", cell.text[0]) &&
           strchr(")]", cell.text[cell.length - 1]);
}

static void describe(const PtTableCursor *cursor, Shape *shape)
{
    const PtCell *cells = cursor->cells;
    shape->count = cursor->cell_count;
    shape->first_filled = cells[0].length > 0;
    shape->first_typed = pt_cell_is_typed(cells[0]);
    shape->commented = cells[0].text[0] == '#' || g_str_has_prefix(cells[0].text, "```");
    for (int i = 0; i < cursor->cell_count; i++) {
        if (!cells[i].length)
            continue;
        shape->used = i + 1;
        shape->filled++;
        shape->typed += pt_cell_is_typed(cells[i]);
        shape->dashes += strspn(cells[i].text, "-:") == cells[i].length;
        shape->units += is_unit(cells[i]);
    }
}

/* A fault in the first row is the header's; later ones are met again when the rows are read. */
static bool take_sample(PtTableCursor *cursor, Sample *sample, GError **error)
{
    uint64_t start = pt_table_cursor_offset(cursor);
    while (sample->count < SAMPLE_ROWS &&
           (sample->count < 3 || pt_table_cursor_offset(cursor) - start < SAMPLE_BYTES)) {
        Shape shape = {.offset = pt_table_cursor_offset(cursor), .line = cursor->line};
        PtRowStatus status = pt_delimited_split(cursor, sample->count ? NULL : error);
        if (status != PT_ROW_READ && !sample->count)
            return status == PT_ROW_END;
        if (status == PT_ROW_END || status == PT_ROW_FAILED)
            break;
        /* A bad row keeps its place, so that nothing below it is taken for the header. */
        if (status == PT_ROW_BAD)
            shape.typed = shape.filled = 1;
        else
            describe(cursor, &shape);
        if (shape.filled)
            sample->rows[sample->count++] = shape;
    }
    return true;
}

/* The median count of cells over the lower half of the sample, where there are no titles. */
static int usual_count(const Sample *sample)
{
    int from = sample->count / 2, count = 0;
    for (int i = from; i < sample->count; i++) {
        int as_long = 0;
        for (int j = from; j < sample->count; j++)
            as_long += sample->rows[j].count >= sample->rows[i].count;
        if (as_long * 2 >= sample->count - from)
            count = MAX(count, sample->rows[i].count);
    }
    return count;
}

/* The columns in use, over the rows from `from` on that fit in `count` cells. */
static int width_within(const Sample *sample, int from, int count)
{
    int width = 0;
    for (int i = from; i < sample->count; i++)
        if (sample->rows[i].used <= count)
            width = MAX(width, sample->rows[i].used);
    return width;
}

static bool is_title(const Sample *sample, int index, int width)
{
    const Shape *row = &sample->rows[index], *next = row + 1;
    if (row->commented && (row->used < width || row->count == 1))
        return true;
    if (row->filled >= width || (!row->first_filled && row->filled == width - 1)) /* an unnamed index column */
        return false;
    if (row->filled * 2 <= width || row->typed)
        return true;
    /* Names of groups, above the names of columns, above data. */
    int typed_below = 0;
    for (int i = index + 2; i < MIN(index + 4, sample->count); i++)
        typed_below += sample->rows[i].typed;
    return !next->typed && next->filled >= width && typed_below;
}

static void find_header(Sample *sample)
{
    int width = width_within(sample, 0, usual_count(sample));
    int index = 0;
    bool only_titles = true;
    for (; index + 1 < sample->count && index < MAX_TITLE_ROWS && is_title(sample, index, width); index++)
        only_titles &= sample->rows[index].filled == 1 || sample->rows[index].commented;
    const Shape *header = &sample->rows[index];
    if (index == MAX_TITLE_ROWS || header->typed * 2 >= header->filled || (header->typed && !only_titles))
        header = sample->rows;
    sample->header = (int)(header - sample->rows);
    if (header->used < 2)
        return;
    for (const Shape *row = header; row < sample->rows + sample->count; row++)
        sample->fitting += row->count >= header->used && row->used <= header->count;
    /* A list whose last few entries happen to hold this separator. */
    if (sample->fitting < 3 && sample->fitting + 1 < sample->header && !sample->rows[0].commented)
        sample->fitting = sample->header = 0;
}

static bool is_better(const Sample *sample, const Sample *best)
{
    if (!best->count || sample->fitting != best->fitting)
        return !best->count || sample->fitting > best->fitting;
    return sample->fitting && sample->rows[sample->header].used > best->rows[best->header].used;
}

/* Excel's `sep=;`, which the cursor is left after. Returns the separator, or 0. */
static char read_separator_line(PtTableCursor *cursor)
{
    const char *at = cursor->at + (*cursor->at == '"');
    if (g_ascii_strncasecmp(at, "sep=", 4) != 0 || !(at[4] == '\t' || g_ascii_ispunct(at[4])) || at[4] == '"')
        return '\0';
    char separator = at[4];
    char *line;
    size_t length;
    pt_table_cursor_read_line(cursor, &line, &length, NULL);
    return separator;
}

static bool choose_separator(PtTableLayout *layout, PtTableCursor *cursor, Sample *best, GError **error)
{
    char stated[] = {read_separator_line(cursor), '\0'};
    uint64_t offset = pt_table_cursor_offset(cursor);
    int64_t line = cursor->line;
    g_autoptr(GError) fault = NULL;
    for (const char *separator = *stated ? stated : ",\t;|"; *separator; separator++) {
        Sample sample = {.separator = *separator};
        layout->separator = *separator;
        pt_table_cursor_seek(cursor, offset, line);
        if (!take_sample(cursor, &sample, fault ? NULL : &fault) || !sample.count)
            continue;
        find_header(&sample);
        if (is_better(&sample, best))
            *best = sample;
    }
    if (fault && !best->fitting) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    layout->separator = best->separator;
    return best->count || pt_fail(error, PT_ERROR_INPUT, "%s is empty; a table starts with a row of column names",
                                  layout->source.name);
}

/* A row of units or a rule under the header. */
static bool belongs_to_header(const Sample *sample, int index)
{
    if (index + 1 >= sample->count)
        return false;
    const Shape *row = &sample->rows[index];
    return row->dashes + row->units == row->filled && row[1].typed >= row->units && !row[1].units;
}

bool pt_table_open_delimited(PtTableLayout *layout, PtTableCursor *cursor, GError **error)
{
    Sample sample = {0};
    if (!choose_separator(layout, cursor, &sample, error))
        return false;
    const Shape *header = &sample.rows[sample.header];
    pt_table_cursor_seek(cursor, header->offset, header->line);
    if (pt_delimited_split(cursor, error) != PT_ROW_READ)
        return false;
    if (header->typed == header->filled && header->first_filled) {
        pt_table_cursor_bad_row(cursor, error, "this row holds values, not names; add a row of column names above it");
        return false;
    }

    int width = width_within(&sample, sample.header, header->count);
    for (int i = 0; i < width; i++)
        g_ptr_array_add(layout->names, cursor->cells[i].length ? g_strdup(cursor->cells[i].text)
                                                               : g_strdup_printf("column %d", i + 1));
    layout->required_cells = header->used;
    layout->read_row = pt_delimited_read_row;
    layout->data_offset = pt_table_cursor_offset(cursor);
    layout->data_line = cursor->line;

    int first = sample.header + 1;
    if (width > 1 && belongs_to_header(&sample, first)) {
        layout->data_offset = sample.rows[++first].offset;
        layout->data_line = sample.rows[first].line;
    }
    layout->first_column_is_typed = first < sample.count && sample.rows[first].first_typed;
    return true;
}
