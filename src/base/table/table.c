#include "base/table/table.h"

void pt_table_free(PtTable *table)
{
    if (!table)
        return;
    for (PtColumn *column = table->columns; column < table->columns + table->column_count; column++) {
        g_free(column->name);
        g_free(column->floats);
        g_free(column->doubles);
        g_free(column->codes);
        g_free(column->values);
        g_clear_pointer(&column->storage, g_string_chunk_free);
    }
    g_clear_pointer(&table->line_jumps, g_array_unref);
    pt_name_index_free(table->index);
    g_free(table->columns);
    g_free(table->name);
    g_free(table);
}

const PtColumn *pt_table_require(const PtTable *table, const char *names, GError **error)
{
    int found = pt_names_require(table->index, names, table->name, error);
    return found < 0 ? NULL : &table->columns[found];
}

const PtColumn *pt_table_find(const PtTable *table, const char *names)
{
    return pt_table_require(table, names, NULL);
}

int64_t pt_table_line(const PtTable *table, size_t row)
{
    const PtLineJump *jumps = &g_array_index(table->line_jumps, PtLineJump, 0);
    size_t low = 0, high = table->line_jumps->len;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (jumps[middle].row <= row)
            low = middle;
        else
            high = middle;
    }
    return jumps[low].line + (int64_t)(row - jumps[low].row);
}
