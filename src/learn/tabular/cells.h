/* A column's cells in another type than the one that it was loaded with. */
#pragma once

#include "base/dates.h"
#include "base/table/table.h"

#include <math.h>

/* Lends a cell as text, or gives NULL where it is missing. Numbers and dates are written into `buffer`. */
const char *pt_cell_spell(const PtColumn *column, size_t row, char buffer[PT_DATE_SIZE]);

/* A column read as numbers: from its own, or from one number for each of its distinct texts. */
typedef struct {
    const PtColumn *column;
    double *by_code;
    bool numbers_are_dates;
} PtNumbers;

void pt_numbers_clear(PtNumbers *numbers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtNumbers, pt_numbers_clear)

/* Reads a column as numbers or, with `dates`, as seconds since 1970. It fails at the first of `rows` that is not. */
bool pt_numbers_open(PtNumbers *numbers, const PtTable *table, const PtColumn *column, bool dates, const uint32_t *rows,
                     size_t n_rows, GError **error);

static inline double pt_numbers_get(const PtNumbers *numbers, size_t row)
{
    const PtColumn *column = numbers->column;
    if (column->codes)
        return column->codes[row] == PT_CODE_MISSING ? (double)NAN : numbers->by_code[column->codes[row]];
    double number = pt_column_number(column, row);
    return numbers->numbers_are_dates && !isnan(number) ? pt_date_from_number(number) : number;
}

/* The type that a column has or, if it is text only because of a few odd values, would have without them. */
PtColumnType pt_column_main_type(const PtColumn *column);
