#include "base/table/builder.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

void pt_column_builder_reserve(PtColumnBuilder *builder, size_t capacity)
{
    builder->capacity = capacity = MAX(capacity, 1);
    if (builder->mode == PT_BUILD_TEXT)
        builder->codes = g_renew(uint32_t, builder->codes, capacity);
    else if (builder->mode == PT_BUILD_NUMBERS && builder->single_precision && !builder->doubles)
        builder->floats = g_renew(float, builder->floats, capacity);
    else if (builder->mode != PT_BUILD_NOTHING)
        builder->doubles = g_renew(double, builder->doubles, capacity);
}

static void widen(PtColumnBuilder *builder)
{
    builder->doubles = g_new(double, builder->capacity);
    for (size_t i = 0; i < builder->count; i++)
        builder->doubles[i] = builder->floats[i];
    g_clear_pointer(&builder->floats, g_free);
}

static inline void add_number(PtColumnBuilder *builder, double value)
{
    if (G_UNLIKELY(fabs(value) >= PT_FLOAT_LIMIT && builder->floats))
        widen(builder);
    if (builder->floats)
        builder->floats[builder->count++] = (float)value;
    else
        builder->doubles[builder->count++] = builder->single_precision ? pt_single_precision(value) : value;
}

static void add_missing_or_give_up(PtColumnBuilder *builder, PtCell cell)
{
    if (!pt_value_is_missing(cell.text, cell.length)) {
        pt_column_builder_clear(builder);
        return;
    }
    builder->missing_count++;
    add_number(builder, NAN);
}

static void note_mark(PtColumnBuilder *builder, PtCell cell)
{
    if (pt_number_looks_grouped(cell.text, cell.length, builder->mark))
        builder->saw_grouped = true;
    else if (memchr(cell.text, builder->mark, cell.length))
        builder->saw_proof = true;
}

void pt_column_builders_add(PtColumnBuilder *builders, const PtCell *cells, int count)
{
    for (int i = 0; i < count; i++) {
        PtColumnBuilder *builder = &builders[i];
        PtCell cell = cells[i];
        double value;
        if (builder->mode == PT_BUILD_NUMBERS && pt_number_parse_plain(cell.text, cell.length, builder->mark, &value)) {
            if (G_UNLIKELY(builder->mark_in_doubt && !builder->saw_proof))
                note_mark(builder, cell);
            add_number(builder, value);
        } else if (builder->mode == PT_BUILD_TEXT) {
            builder->missing_count += !cell.length;
            builder->codes[builder->count++] =
                cell.length ? pt_interner_add(&builder->interner, cell.text, cell.length) : PT_CODE_MISSING;
        } else if (builder->mode == PT_BUILD_DATES && cell.length &&
                   pt_date_parse_iso(cell.text, cell.length, &value) == cell.length) {
            builder->doubles[builder->count++] = value;
        } else if (builder->mode != PT_BUILD_NOTHING) {
            add_missing_or_give_up(builder, cell);
        }
    }
}

static void join_text(PtColumnBuilder *builder, const PtColumnBuilder *rest)
{
    g_autofree uint32_t *new_codes = g_new(uint32_t, rest->interner.count + 1);
    for (uint32_t code = 0; code < rest->interner.count; code++) {
        const char *value = rest->interner.values[code];
        new_codes[code] = pt_interner_add(&builder->interner, value, strlen(value));
    }
    for (size_t i = 0; i < rest->count; i++)
        builder->codes[builder->count + i] =
            rest->codes[i] == PT_CODE_MISSING ? PT_CODE_MISSING : new_codes[rest->codes[i]];
}

void pt_column_builder_join(PtColumnBuilder *builder, PtColumnBuilder *rest)
{
    if (builder->mode == PT_BUILD_NOTHING || rest->mode == PT_BUILD_NOTHING) {
        pt_column_builder_clear(builder);
        pt_column_builder_clear(rest);
        return;
    }
    if (builder->floats && rest->doubles)
        widen(builder);
    if (rest->floats && builder->doubles)
        widen(rest);
    pt_column_builder_reserve(builder, builder->count + rest->count);
    if (builder->floats && rest->floats)
        memcpy(builder->floats + builder->count, rest->floats, rest->count * sizeof(float));
    else if (builder->doubles && rest->doubles)
        memcpy(builder->doubles + builder->count, rest->doubles, rest->count * sizeof(double));
    else
        join_text(builder, rest);
    builder->count += rest->count;
    builder->missing_count += rest->missing_count;
    builder->saw_grouped |= rest->saw_grouped;
    builder->saw_proof |= rest->saw_proof;
    pt_column_builder_clear(rest);
}

bool pt_column_builder_is_sound(const PtColumnBuilder *builder)
{
    return builder->mode != PT_BUILD_NOTHING && (!builder->saw_grouped || builder->saw_proof);
}

void pt_column_builder_finish(PtColumnBuilder *builder, PtColumn *column)
{
    pt_column_builder_reserve(builder, builder->count);
    column->type = builder->mode == PT_BUILD_TEXT    ? PT_COLUMN_TEXT
                   : builder->mode == PT_BUILD_DATES ? PT_COLUMN_DATE
                                                     : PT_COLUMN_NUMBER;
    column->floats = g_steal_pointer(&builder->floats);
    column->doubles = g_steal_pointer(&builder->doubles);
    column->codes = g_steal_pointer(&builder->codes);
    column->values = g_steal_pointer(&builder->interner.values);
    column->storage = g_steal_pointer(&builder->interner.storage);
    column->value_count = builder->interner.count;
    column->missing_count = builder->missing_count;
    pt_column_builder_clear(builder);
}

void pt_column_builder_clear(PtColumnBuilder *builder)
{
    g_free(builder->floats);
    g_free(builder->doubles);
    g_free(builder->codes);
    pt_interner_clear(&builder->interner);
    *builder = (PtColumnBuilder){0};
}

static PtCell value_cell(const PtColumn *column, uint32_t code)
{
    return (PtCell){column->values[code], strlen(column->values[code])};
}

static bool fits(PtColumnType type, PtCell cell)
{
    bool truth;
    if (pt_value_is_missing(cell.text, cell.length))
        return true;
    if (type == PT_COLUMN_BOOLEAN)
        return pt_boolean_parse(cell.text, cell.length, &truth);
    return pt_spelling_fits(type == PT_COLUMN_DATE ? PT_SPELLING_DATE : PT_SPELLING_NUMBER, cell);
}

/* Returns the first value that does not fit, or the count. `*few` says that at most a tenth of them do not. */
static uint32_t first_misfit(const PtColumn *column, PtColumnType type, bool *few)
{
    uint32_t first = column->value_count, misfits = 0, allowed = (column->value_count + 7) / 10;
    for (uint32_t code = 0; code < column->value_count && misfits <= allowed; code++)
        if (!fits(type, value_cell(column, code)) && !misfits++)
            first = code;
    *few = misfits <= allowed;
    return first;
}

static size_t first_row_with(const PtColumn *column, uint32_t code)
{
    size_t row = 0;
    while (column->codes[row] != code)
        row++;
    return row;
}

static PtColumnType find_type(PtColumn *column)
{
    static const PtColumnType types[] = {PT_COLUMN_NUMBER, PT_COLUMN_BOOLEAN, PT_COLUMN_DATE};
    uint32_t odd = PT_CODE_MISSING;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        bool few;
        uint32_t misfit = first_misfit(column, types[i], &few);
        if (misfit == column->value_count)
            return types[i];
        if (few && types[i] != PT_COLUMN_BOOLEAN)
            odd = misfit;
    }
    if (odd != PT_CODE_MISSING) {
        column->odd_value = column->values[odd];
        column->odd_row = first_row_with(column, odd);
    }
    return PT_COLUMN_TEXT;
}

static void replace_text(PtColumn *column, size_t row_count, const double *numbers, bool single_precision)
{
    PtColumnBuilder builder = {.mode = PT_BUILD_NUMBERS, .single_precision = single_precision};
    pt_column_builder_reserve(&builder, row_count);
    for (size_t row = 0; row < row_count; row++) {
        double number = column->codes[row] == PT_CODE_MISSING ? (double)NAN : numbers[column->codes[row]];
        builder.missing_count += isnan(number) ? 1 : 0;
        add_number(&builder, number);
    }
    g_free(column->codes);
    g_free(column->values);
    g_clear_pointer(&column->storage, g_string_chunk_free);
    pt_column_builder_finish(&builder, column);
}

bool pt_column_interpret(PtColumn *column, size_t row_count, PtSpelling *spelling, int index, bool single_precision,
                         size_t *row, GError **error)
{
    PtColumnType type = find_type(column);
    if (type == PT_COLUMN_TEXT)
        return true;
    PtSpellingKind kind = type == PT_COLUMN_DATE ? PT_SPELLING_DATE : PT_SPELLING_NUMBER;
    g_autofree double *numbers = g_new(double, column->value_count + 1);
    for (uint32_t code = 0; code < column->value_count; code++) {
        PtCell cell = value_cell(column, code);
        bool truth;
        if (type == PT_COLUMN_BOOLEAN) {
            numbers[code] = pt_boolean_parse(cell.text, cell.length, &truth) ? (double)truth : (double)NAN;
        } else if (!pt_spelling_read(spelling, kind, index, cell, &numbers[code], error)) {
            *row = first_row_with(column, code);
            return false;
        }
    }
    replace_text(column, row_count, numbers,
                 type == PT_COLUMN_BOOLEAN || (single_precision && kind != PT_SPELLING_DATE));
    column->type = type;
    return true;
}
