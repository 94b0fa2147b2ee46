#include "learn/tabular/derive.h"

#include "base/numbers.h"
#include "base/pattern.h"
#include "learn/tabular/cells.h"

#include <string.h>

bool pt_derivation_parse(PtDerivation *derivation, const char *text, GError **error)
{
    const char *equals = strchr(text, '='), *colon = equals ? strchr(equals, ':') : NULL;
    if (!colon || equals == text || colon == equals + 1 || !colon[1])
        return pt_fail(error, PT_ERROR_USAGE, "--derive '%s': write NAME=COLUMN:PATTERN, such as 'team=id:-([A-Z]+)-'",
                       text);
    derivation->name = g_strstrip(g_strndup(text, (size_t)(equals - text)));
    derivation->source = g_strstrip(g_strndup(equals + 1, (size_t)(colon - equals - 1)));
    derivation->pattern = colon + 1;
    return true;
}

void pt_derivation_clear(PtDerivation *derivation)
{
    g_clear_pointer(&derivation->name, g_free);
    g_clear_pointer(&derivation->source, g_free);
}

static char *find_in(PtPattern *pattern, const char *text)
{
    if (!text || !pt_pattern_find(pattern, text, strlen(text)))
        return NULL;
    size_t length = 0;
    const char *found = pt_pattern_group(pattern, 1, &length);
    found = found ? found : pt_pattern_group(pattern, 0, &length);
    return length ? g_utf8_make_valid(found, (gssize)length) : NULL;
}

static PtColumn extract(PtPattern *pattern, const PtColumn *source, size_t n_rows)
{
    PtColumn column = {
        .type = PT_COLUMN_TEXT, .codes = g_new(uint32_t, n_rows + 1), .storage = g_string_chunk_new(4096)};
    GPtrArray *values = g_ptr_array_new();
    g_autoptr(GHashTable) codes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t row = 0; row < n_rows; row++) {
        char buffer[PT_DATE_SIZE];
        g_autofree char *found = find_in(pattern, pt_cell_spell(source, row, buffer));
        gpointer code = GUINT_TO_POINTER(PT_CODE_MISSING);
        if (found && !g_hash_table_lookup_extended(codes, found, NULL, &code)) {
            char *kept = g_string_chunk_insert(column.storage, found);
            code = GUINT_TO_POINTER(values->len);
            g_ptr_array_add(values, kept);
            g_hash_table_insert(codes, kept, code);
        }
        column.codes[row] = GPOINTER_TO_UINT(code);
        column.missing_count += !found;
    }
    column.value_count = values->len;
    column.values = (const char **)g_ptr_array_free(values, FALSE);
    return column;
}

static void make_numeric_if_possible(PtColumn *column, size_t n_rows)
{
    g_autofree double *numbers = g_new(double, column->value_count + 1);
    for (uint32_t code = 0; code < column->value_count; code++)
        if (!pt_number_parse_plain(column->values[code], strlen(column->values[code]), '.', &numbers[code]))
            return;
    numbers[column->value_count] = NAN;
    column->doubles = g_new(double, n_rows + 1);
    for (size_t row = 0; row < n_rows; row++) {
        double number = numbers[MIN(column->codes[row], column->value_count)];
        column->doubles[row] = fabs(number) < 0x1p24 ? (double)(float)number : number;
    }
    column->type = PT_COLUMN_NUMBER;
    column->value_count = 0;
    g_clear_pointer(&column->codes, g_free);
    g_clear_pointer(&column->values, g_free);
}

bool pt_derivation_apply(const PtDerivation *derivation, PtTable *table, bool as_text, GError **error)
{
    const PtColumn *source = pt_table_require(table, derivation->source, error);
    g_autoptr(PtPattern) pattern = source ? pt_pattern_new(derivation->pattern, error) : NULL;
    if (!pattern)
        return false;
    if (pt_table_find(table, derivation->name))
        return pt_fail(error, PT_ERROR_USAGE, "--derive: %s already has a column \"%s\"; choose another name",
                       table->name, derivation->name);
    PtColumn column = extract(pattern, source, table->row_count);
    column.name = g_strdup(derivation->name);
    if (!as_text)
        make_numeric_if_possible(&column, table->row_count);
    table->columns = g_renew(PtColumn, table->columns, table->column_count + 1);
    table->columns[table->column_count++] = column;
    pt_name_index_add(table->index, column.name);
    return true;
}
