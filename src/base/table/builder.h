/* One column while it is loaded. Plain numbers and ISO dates are converted as they come. Everything else is kept as
 * interned text, and gets its type from its distinct values once all are known. Private to base/table. */
#pragma once

#include "base/table/interner.h"
#include "base/table/spelling.h"
#include "base/table/table.h"

typedef enum {
    PT_BUILD_NOTHING, /* the column is not wanted, or a cell did not fit the guess */
    PT_BUILD_NUMBERS,
    PT_BUILD_DATES,
    PT_BUILD_TEXT
} PtBuildMode;

/* A plan has only the first four members set, and is copied to start a builder. */
typedef struct {
    PtBuildMode mode;
    char mark;
    bool mark_in_doubt; /* 1.234 may be a whole number in this file */
    bool single_precision;

    bool saw_grouped, saw_proof;
    size_t count, capacity, missing_count;
    float *floats;
    double *doubles;
    uint32_t *codes;
    PtInterner interner;
} PtColumnBuilder;

void pt_column_builder_reserve(PtColumnBuilder *builder, size_t capacity);
/* Adds a cell to each of `count` builders, which have room for it. */
void pt_column_builders_add(PtColumnBuilder *builders, const PtCell *cells, int count);
/* Moves the rows of `rest` to the end of `builder`. */
void pt_column_builder_join(PtColumnBuilder *builder, PtColumnBuilder *rest);
/* Whether the guess held for every cell. If not, the column is read again as text. */
bool pt_column_builder_is_sound(const PtColumnBuilder *builder);
/* Moves the rows into `column`. */
void pt_column_builder_finish(PtColumnBuilder *builder, PtColumn *column);
void pt_column_builder_clear(PtColumnBuilder *builder);

/* Turns a column of text into numbers, booleans or dates where all its values are such. On failure, `*row` is the
 * first row with the value at fault. */
bool pt_column_interpret(PtColumn *column, size_t row_count, PtSpelling *spelling, int index, bool single_precision,
                         size_t *row, GError **error);
