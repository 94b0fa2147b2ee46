/* Aligned text. Fields and rows wait in one grid until their widths are known. */
#include "base/output/backend.h"

#include "base/text.h"

#define ROWS_ALIGNED_AT_ONCE 10000
#define MAX_PADDED_WIDTH 72 /* a longer cell pushes its own row, and no other */
#define GAP 2

typedef struct {
    size_t width;
    bool to_right;
} Column;

typedef enum {
    BLOCK_NONE,
    BLOCK_FIELDS,
    BLOCK_TABLE,
    BLOCK_NOTES
} Block;

typedef struct {
    Block block;
    bool titled;
    GString *cells; /* each ends in a NUL */
    Column *columns;
    size_t column_count;
} Text;

static void append_spaces(GString *out, size_t count)
{
    while (count--)
        g_string_append_c(out, ' ');
}

static void print_grid(Text *text, GString *out)
{
    if (!text->cells)
        return;
    const char *end = text->cells->str + text->cells->len;
    for (const char *cell = text->cells->str; cell < end;) {
        size_t owed = 0;
        for (size_t i = 0; i < text->column_count; i++, cell += strlen(cell) + 1) {
            const Column *column = &text->columns[i];
            size_t padding = column->width - MIN(column->width, pt_text_width(cell, -1));
            owed += column->to_right ? padding : 0;
            if (*cell) {
                append_spaces(out, owed);
                g_string_append(out, cell);
                owed = 0;
            }
            owed += GAP + (column->to_right ? 0 : padding);
        }
        g_string_append_c(out, '\n');
    }
    g_string_truncate(text->cells, 0);
}

static void start_block(PtOutput *output, Block block, size_t column_count)
{
    Text *text = output->state;
    print_grid(text, output->out);
    if (text->block != BLOCK_NONE)
        g_string_append_c(output->out, '\n');
    if (!text->cells)
        text->cells = g_string_new(NULL);
    g_free(text->columns);
    text->columns = g_new0(Column, column_count);
    text->column_count = column_count;
    text->block = block;
}

static void add_cell(Text *text, size_t column, const PtValue *value)
{
    size_t start = text->cells->len;
    pt_value_append_readable(text->cells, value);
    size_t width = pt_text_width(text->cells->str + start, -1);
    text->columns[column].width = MAX(text->columns[column].width, MIN(width, MAX_PADDED_WIDTH));
    g_string_append_c(text->cells, '\0');
}

static void add_name(Text *text, size_t column, const char *name)
{
    add_cell(text, column, &(PtValue){.kind = PT_VALUE_TEXT, .text = name, .length = strlen(name)});
}

static void text_field(PtOutput *output, const char *name, const PtValue *value)
{
    Text *text = output->state;
    if (text->block != BLOCK_FIELDS)
        start_block(output, BLOCK_FIELDS, 2);
    g_autofree char *label = g_strdelimit(g_strconcat(name, ":", NULL), "_", ' ');
    add_name(text, 0, label);
    add_cell(text, 1, value);
}

static void append_title(PtOutput *output, const char *after)
{
    g_autofree char *title = g_strdelimit(pt_text_safe(output->table, -1, 0), "_", ' ');
    g_string_append_printf(output->out, "%s:%s\n", title, after);
}

static void text_table(PtOutput *output)
{
    Text *text = output->state;
    text->titled = text->block == BLOCK_FIELDS || text->block == BLOCK_TABLE;
    start_block(output, BLOCK_TABLE, output->column_count);
}

static void text_cell(PtOutput *output, const PtValue *value)
{
    Text *text = output->state;
    if (output->column == 0 && output->row == 0) {
        if (text->titled)
            append_title(output, "");
        for (size_t i = 0; i < output->column_count; i++)
            add_name(text, i, output->columns[i]);
    } else if (output->column == 0 && output->row % ROWS_ALIGNED_AT_ONCE == 0) {
        print_grid(text, output->out);
    }
    text->columns[output->column].to_right |= value->kind >= PT_VALUE_INT;
    add_cell(text, output->column, value);
}

static void text_end_table(PtOutput *output)
{
    if (!output->row)
        append_title(output, " none");
}

static void text_note(PtOutput *output, const char *note)
{
    const Text *text = output->state;
    if (text->block != BLOCK_NOTES)
        start_block(output, BLOCK_NOTES, 1);
    pt_text_append_safe(output->out, note, -1, 0);
    g_string_append_c(output->out, '\n');
}

static void text_finish(PtOutput *output)
{
    print_grid(output->state, output->out);
}

static void text_clear(PtOutput *output)
{
    Text *text = output->state;
    if (text->cells)
        g_string_free(text->cells, TRUE);
    g_free(text->columns);
}

const PtOutputBackend pt_output_text_backend = {
    .state_size = sizeof(Text),
    .field = text_field,
    .table = text_table,
    .cell = text_cell,
    .end_table = text_end_table,
    .note = text_note,
    .finish = text_finish,
    .clear = text_clear,
};
