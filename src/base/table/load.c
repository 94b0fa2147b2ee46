/* Loads a table. The first rows suggest how to build each column, and one pass builds them all; columns for which the
 * guess fails get a second pass as text. Delimited text is cut at line ends into a part per thread. A cut may fall
 * inside quotes, so the parts count only if each ends exactly where the next starts; else one thread reads it all. */
#include "base/table/builder.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "base/table/names.h"
#include "base/table/reader_state.h"

#include <malloc.h>
#include <string.h>

#define SAMPLE_ROWS 200
#define MIN_ROWS_TO_TRIM 100000
#define MIN_PART_BYTES (256 << 10)

typedef struct {
    PtTableCursor cursor;
    uint64_t start;
    PtColumnBuilder *builders;
    size_t rows;
    GArray *line_jumps;
    GError *error;
} Part;

typedef struct {
    PtTableReader *reader;
    const PtTableLayout *layout;
    const PtTableLoadOptions *options;
    GHashTable *only, *text, *exact;
    int width;
    PtColumnBuilder *plans;
    double row_bytes;
    bool rows_span_lines;
    size_t max_rows;
    bool bad_rows_reported;
    Part *parts;
    size_t part_count;
} Load;

static bool is_single_precision(const Load *load, const char *name)
{
    return load->options->single_precision && !pt_name_set_contains(load->exact, name);
}

/* Moves a plan to the next kind of column until `cell` fits it. */
static void revise_plan(PtColumnBuilder *plan, PtCell cell, bool mark_is_stated)
{
    double value;
    if (plan->mode == PT_BUILD_NOTHING || pt_value_is_missing(cell.text, cell.length))
        return;
    if (plan->mode == PT_BUILD_NUMBERS && !pt_number_parse_plain(cell.text, cell.length, plan->mark, &value)) {
        if (!mark_is_stated && pt_number_parse_plain(cell.text, cell.length, ',', &value)) {
            plan->mark = ',';
            plan->mark_in_doubt = true;
        } else {
            plan->mode = PT_BUILD_DATES;
        }
    }
    if (plan->mode == PT_BUILD_DATES && pt_date_parse_iso(cell.text, cell.length, &value) != cell.length)
        plan->mode = PT_BUILD_TEXT;
}

static void make_plans(Load *load)
{
    const PtTableLayout *layout = load->layout;
    char stated = load->reader->options.decimal_mark;
    for (int i = 0; i < load->width; i++) {
        const char *name = layout->names->pdata[i];
        bool wanted = !load->options->only || pt_name_set_contains(load->only, name);
        load->plans[i] = (PtColumnBuilder){
            .mode = !wanted                                  ? PT_BUILD_NOTHING
                    : pt_name_set_contains(load->text, name) ? PT_BUILD_TEXT
                                                             : PT_BUILD_NUMBERS,
            .mark = stated ? stated : '.',
            .mark_in_doubt = !stated && layout->separator && layout->separator != ',',
            .single_precision = is_single_precision(load, name),
        };
    }
    g_auto(PtTableCursor) cursor = {0};
    pt_table_cursor_init(&cursor, layout);
    int rows = 0;
    for (; rows < SAMPLE_ROWS && layout->read_row(&cursor, NULL) == PT_ROW_READ; rows++) {
        load->rows_span_lines |= cursor.line > cursor.row_line + 1;
        for (int i = 0; i < load->width; i++)
            revise_plan(&load->plans[i], cursor.cells[i], stated);
    }
    load->row_bytes = MAX((double)(pt_table_cursor_offset(&cursor) - layout->data_offset) / MAX(rows, 1), load->width);
}

static void note_line(GArray *jumps, size_t row, int64_t line)
{
    const PtLineJump *last = jumps->len ? &g_array_index(jumps, PtLineJump, jumps->len - 1) : NULL;
    if (!last || last->line + (int64_t)(row - last->row) != line)
        g_array_append_vals(jumps, &(PtLineJump){row, line}, 1);
}

/* Returns whether reading goes on. A part that is one of several cannot name a line, so it only stops. */
static bool skips(const Load *load, Part *part, PtRowStatus status, GError *fault)
{
    const PtTableOptions *options = &load->reader->options;
    if (status == PT_ROW_BAD && options->on_bad_row && load->part_count == 1) {
        if (!load->bad_rows_reported)
            options->on_bad_row(fault->message, options->on_bad_row_data);
        return true;
    }
    if (status == PT_ROW_BAD)
        pt_table_refuse_bad_row(&part->error, fault);
    else if (status == PT_ROW_FAILED)
        part->error = g_error_copy(fault);
    return false;
}

static void read_part(size_t index, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Load *load = data;
    /* A copy, so that threads share no cache line. */
    Part part = load->parts[index];
    uint64_t bytes = MIN(part.cursor.limit, load->layout->source.size) - part.start;
    size_t capacity = (size_t)((double)bytes / MAX(load->row_bytes, 1) * 1.1) + 16;
    part.builders = g_memdup2(load->plans, (size_t)load->width * sizeof *load->plans);
    for (int i = 0; i < load->width; i++)
        pt_column_builder_reserve(&part.builders[i], capacity);
    for (;;) {
        g_autoptr(GError) fault = NULL;
        PtRowStatus status = load->layout->read_row(&part.cursor, &fault);
        if (status == PT_ROW_READ && part.rows == load->max_rows)
            status = pt_table_cursor_past_limit(&part.cursor, &fault, "rows for a table so wide", (int)load->max_rows);
        if (status != PT_ROW_READ && skips(load, &part, status, fault))
            continue;
        if (status != PT_ROW_READ)
            break;
        if (part.rows == capacity) {
            capacity += capacity / 2;
            for (int i = 0; i < load->width; i++)
                pt_column_builder_reserve(&part.builders[i], capacity);
        }
        pt_column_builders_add(part.builders, part.cursor.cells, load->width);
        note_line(part.line_jumps, part.rows++, part.cursor.row_line);
    }
    load->parts[index] = part;
}

static void free_parts(Load *load)
{
    for (Part *part = load->parts; part < load->parts + load->part_count; part++) {
        for (int i = 0; part->builders && i < load->width; i++)
            pt_column_builder_clear(&part->builders[i]);
        g_free(part->builders);
        g_array_unref(part->line_jumps);
        g_clear_error(&part->error);
        pt_table_cursor_clear(&part->cursor);
    }
    g_clear_pointer(&load->parts, g_free);
    load->part_count = 0;
}

/* Returns whether the parts make up the table. */
static bool read_parts(Load *load, size_t count)
{
    const PtTableLayout *layout = load->layout;
    free_parts(load);
    load->parts = g_new0(Part, count);
    load->part_count = count;
    for (size_t i = 0; i < count; i++) {
        Part *part = &load->parts[i];
        part->line_jumps = g_array_new(FALSE, FALSE, sizeof(PtLineJump));
        pt_table_cursor_init(&part->cursor, layout);
        part->start = layout->data_offset + (layout->source.size - layout->data_offset) / count * i;
        if (i == 0)
            continue;
        char *line;
        size_t length;
        pt_table_cursor_seek(&part->cursor, part->start, -1); /* its rows' lines then count from 0 */
        if (pt_table_cursor_read_line(&part->cursor, &line, &length, NULL) != PT_ROW_READ)
            return false;
        part[-1].cursor.limit = part->start = pt_table_cursor_offset(&part->cursor);
    }
    pt_parallel_for((unsigned)count, count, read_part, load);
    for (const Part *part = load->parts; part < load->parts + count; part++)
        if (part->error || (part > load->parts && pt_table_cursor_offset(&part[-1].cursor) != part->start))
            return false;
    return true;
}

static void join_column(size_t column, unsigned worker G_GNUC_UNUSED, void *data)
{
    const Load *load = data;
    for (size_t i = 1; i < load->part_count; i++)
        pt_column_builder_join(&load->parts[0].builders[column], &load->parts[i].builders[column]);
#ifdef __GLIBC__
    /* Else the freed parts stay resident beside their copy, and the peak is half as high again. */
    if (load->parts[0].rows >= MIN_ROWS_TO_TRIM)
        malloc_trim(0);
#endif
}

/* Leaves all rows in the first part. */
static bool read_pass(Load *load, GError **error)
{
    size_t count = MIN(pt_thread_count((unsigned)load->options->threads), load->layout->source.size / MIN_PART_BYTES);
    bool in_parts = count > 1 && load->layout->separator && !load->rows_span_lines && read_parts(load, count);
    if (!in_parts && !read_parts(load, 1)) {
        g_propagate_error(error, g_steal_pointer(&load->parts[0].error));
        return false;
    }
    load->bad_rows_reported = true;
    if (!in_parts)
        return true;
    Part *whole = load->parts;
    int64_t first_line = whole->cursor.line;
    for (const Part *part = whole + 1; part < whole + count; part++) {
        for (guint i = 0; i < part->line_jumps->len; i++) {
            PtLineJump jump = g_array_index(part->line_jumps, PtLineJump, i);
            note_line(whole->line_jumps, whole->rows + jump.row, first_line + jump.line);
        }
        whole->rows += part->rows;
        first_line += part->cursor.line;
    }
    pt_parallel_for((unsigned)count, (size_t)load->width, join_column, load);
    return true;
}

/* `columns` has a place for every column of the file. */
static bool build_columns(Load *load, PtTable *table, GError **error)
{
    for (bool again = true; again;) {
        if (!read_pass(load, error))
            return false;
        Part *whole = load->parts;
        if (table->line_jumps && table->row_count != whole->rows)
            return pt_fail(error, PT_ERROR_INPUT, "%s changed while it was read; try again", table->name);
        if (!table->line_jumps)
            table->line_jumps = g_array_ref(whole->line_jumps);
        table->row_count = whole->rows;
        again = false;
        for (int i = 0; i < load->width; i++) {
            if (load->plans[i].mode == PT_BUILD_NOTHING)
                continue;
            bool sound = pt_column_builder_is_sound(&whole->builders[i]);
            if (sound) {
                table->columns[i].name = g_strdup(load->layout->names->pdata[i]);
                pt_column_builder_finish(&whole->builders[i], &table->columns[i]);
            }
            load->plans[i].mode = sound ? PT_BUILD_NOTHING : PT_BUILD_TEXT;
            again |= !sound;
        }
    }
    return true;
}

static bool interpret_columns(const Load *load, PtTable *table, GError **error)
{
    for (int i = 0; i < load->width; i++) {
        PtColumn *column = &table->columns[i];
        size_t row = 0;
        if (column->type == PT_COLUMN_TEXT && !pt_name_set_contains(load->text, column->name) &&
            !pt_column_interpret(column, table->row_count, load->reader->spelling, i,
                                 is_single_precision(load, column->name), &row, error)) {
            g_prefix_error(error, "%s:%" G_GINT64_FORMAT ": ", table->name, pt_table_line(table, row));
            return false;
        }
    }
    return true;
}

PtTable *pt_table_load_reader(PtTableReader *reader, const PtTableLoadOptions *options, GError **error)
{
    static const PtTableLoadOptions defaults;
    const PtTableLayout *layout = &reader->layout;
    int width = (int)layout->names->len;
    g_autofree PtColumnBuilder *plans = g_new0(PtColumnBuilder, (size_t)width + 1);
    /* Sparse JSON and ARFF could otherwise ask for far more memory than their size suggests. */
    uint64_t max_cells = MAX(PT_TABLE_CELLS_ALWAYS_ALLOWED, layout->source.size * PT_TABLE_MAX_CELLS_PER_BYTE);
    options = options ? options : &defaults;
    g_autoptr(GHashTable) only = pt_name_set_new(options->only);
    g_autoptr(GHashTable) text = pt_name_set_new(options->text);
    g_autoptr(GHashTable) exact = pt_name_set_new(options->exact);
    Load load = {
        .reader = reader,
        .layout = layout,
        .options = options,
        .only = only,
        .text = text,
        .exact = exact,
        .width = width,
        .plans = plans,
        .max_rows = (size_t)MIN(max_cells / (uint64_t)MAX(width, 1), INT32_MAX),
    };
    g_autoptr(PtTable) table = g_new0(PtTable, 1);
    table->name = g_strdup(layout->source.name);
    table->columns = g_new0(PtColumn, (size_t)width + 1);
    table->column_count = width;

    make_plans(&load);
    bool built = build_columns(&load, table, error);
    free_parts(&load);
    if (!built || !interpret_columns(&load, table, error))
        return NULL;
    table->column_count = 0;
    for (int i = 0; i < width; i++)
        if (table->columns[i].name)
            table->columns[table->column_count++] = table->columns[i];
    table->index = pt_name_index_new(NULL);
    for (int i = 0; i < table->column_count; i++)
        pt_name_index_add(table->index, table->columns[i].name);
    return g_steal_pointer(&table);
}

PtTable *pt_table_load(const char *path, const PtTableLoadOptions *options, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, options ? &options->reading : NULL, error);
    return reader ? pt_table_load_reader(reader, options, error) : NULL;
}
