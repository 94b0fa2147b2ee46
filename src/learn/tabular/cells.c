#include "learn/tabular/cells.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

const char *pt_cell_spell(const PtColumn *column, size_t row, char buffer[PT_DATE_SIZE])
{
    if (column->codes)
        return pt_column_text(column, row);
    double number = pt_column_number(column, row);
    if (isnan(number))
        return NULL;
    if (column->type == PT_COLUMN_BOOLEAN)
        return number != 0 ? "yes" : "no";
    if (column->type == PT_COLUMN_DATE)
        return pt_date_format(number, buffer);
    if (number == floor(number) && fabs(number) < 1e15) {
        pt_integer_format((int64_t)number, buffer);
        return buffer;
    }
    return g_ascii_formatd(buffer, PT_DATE_SIZE, "%.7g", number);
}

typedef struct {
    bool dates;
    char mark;
    PtDateOrder order;
} Spelling;

/* NAN for a missing value, and INFINITY for one that cannot be read. */
static double read_text(const char *text, Spelling *spelling)
{
    size_t length = strlen(text);
    double value;
    bool truth;
    if (pt_value_is_missing(text, length))
        return NAN;
    if (spelling->dates)
        return pt_date_parse(text, length, &spelling->order, &value) == PT_DATE_VALID ? value : (double)INFINITY;
    if (pt_number_parse(text, length, &spelling->mark, &value) == PT_NUMBER_VALID)
        return value;
    return pt_boolean_parse(text, length, &truth) ? (double)truth : (double)INFINITY;
}

static double *read_texts(const PtColumn *column, bool dates)
{
    double *by_code = g_new(double, column->value_count + 1);
    Spelling spelling = {.dates = dates};
    /* The first pass settles the decimal mark or the order of dates. */
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t code = 0; code < column->value_count; code++)
            by_code[code] = read_text(column->values[code], &spelling);
        spelling.mark = spelling.mark ? spelling.mark : '.';
    }
    return by_code;
}

bool pt_numbers_open(PtNumbers *numbers, const PtTable *table, const PtColumn *column, bool dates, const uint32_t *rows,
                     size_t n_rows, GError **error)
{
    *numbers = (PtNumbers){column, column->codes ? read_texts(column, dates) : NULL,
                           dates && column->type == PT_COLUMN_NUMBER};
    bool wrong_type = column->type == (dates ? PT_COLUMN_BOOLEAN : PT_COLUMN_DATE);
    for (size_t i = 0; (column->codes || wrong_type) && i < n_rows; i++) {
        double value = pt_numbers_get(numbers, rows[i]);
        if (isnan(value) || (isfinite(value) && !wrong_type))
            continue;
        char buffer[PT_DATE_SIZE];
        g_autofree char *text = pt_text_safe(pt_cell_spell(column, rows[i], buffer), -1, 60);
        return pt_fail(error, PT_ERROR_INPUT,
                       "%s:%" G_GINT64_FORMAT ": \"%s\" in column \"%s\" is not a %s; mend it, or leave it empty",
                       table->name, pt_table_line(table, rows[i]), text, column->name, dates ? "date" : "number");
    }
    return true;
}

void pt_numbers_clear(PtNumbers *numbers)
{
    g_clear_pointer(&numbers->by_code, g_free);
}

PtColumnType pt_column_main_type(const PtColumn *column)
{
    if (!column->odd_value)
        return column->type;
    uint32_t tried = MIN(column->value_count, 100), dates = 0;
    for (uint32_t code = 0; code < tried; code++) {
        PtDateOrder order = PT_DATE_ORDER_UNKNOWN;
        double seconds;
        dates += pt_date_parse(column->values[code], strlen(column->values[code]), &order, &seconds) != PT_DATE_INVALID;
    }
    return 2 * dates > tried ? PT_COLUMN_DATE : PT_COLUMN_NUMBER;
}
