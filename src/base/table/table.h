/* A whole table in memory, column by column, each with the one type that fits all of its values. */
#pragma once

#include "base/table/reader.h"

#include "base/table/names.h"

typedef enum {
    PT_COLUMN_NUMBER,
    PT_COLUMN_BOOLEAN, /* 0 or 1, from words such as true and no; a column of digits is a number */
    PT_COLUMN_DATE,    /* seconds since 1970 */
    PT_COLUMN_TEXT
} PtColumnType;

#define PT_CODE_MISSING UINT32_MAX
#define PT_TABLE_CELLS_ALWAYS_ALLOWED (UINT64_C(1) << 25)
#define PT_TABLE_MAX_CELLS_PER_BYTE 8

/* Exactly one of `floats`, `doubles` and `codes` is set, with an entry per row. A missing number is NAN. */
typedef struct {
    char *name; /* as in the header; names may repeat */
    PtColumnType type;
    float *floats;
    double *doubles;
    uint32_t *codes;     /* text: an index into `values`, or PT_CODE_MISSING */
    const char **values; /* text: the distinct values, in order of first appearance */
    uint32_t value_count;
    size_t missing_count;
    /* Text that is mostly numbers or dates: the first value that is not one, for a warning. Else NULL. */
    const char *odd_value;
    size_t odd_row;
    GStringChunk *storage;
} PtColumn;

/* A row that does not start on the line after the start of the row before it. */
typedef struct {
    size_t row;
    int64_t line;
} PtLineJump;

typedef struct {
    char *name;
    PtColumn *columns;
    int column_count;
    PtNameIndex *index; /* of the columns */
    size_t row_count;
    GArray *line_jumps; /* of PtLineJump */
} PtTable;

typedef struct {
    PtTableOptions reading;
    const char *const *only;  /* load just those of these columns that exist; NULL for all */
    const char *const *text;  /* keep these as text, whatever they hold */
    bool single_precision;    /* round numbers under 2^24 to floats, which halves their memory */
    const char *const *exact; /* but not those of these columns */
    int threads;              /* 0 for one per core; the result is the same at any count */
} PtTableLoadOptions;

/* From here on a float cannot tell neighbouring whole numbers apart, as identifiers and times need. */
#define PT_FLOAT_LIMIT 0x1p24

/* What `single_precision` makes of a number. */
static inline double pt_single_precision(double number)
{
    return number > -PT_FLOAT_LIMIT && number < PT_FLOAT_LIMIT ? (double)(float)number : number;
}

/* `options` may be NULL. */
PtTable *pt_table_load(const char *path, const PtTableLoadOptions *options, GError **error);
/* Loads all rows of `reader`, whose own options stand in for `options->reading`. */
PtTable *pt_table_load_reader(PtTableReader *reader, const PtTableLoadOptions *options, GError **error);
void pt_table_free(PtTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtTable, pt_table_free)

/* As pt_table_reader_find and pt_table_reader_require. They return NULL for no such column. */
const PtColumn *pt_table_find(const PtTable *table, const char *names);
const PtColumn *pt_table_require(const PtTable *table, const char *names, GError **error);
/* The line of the file on which `row` starts. */
int64_t pt_table_line(const PtTable *table, size_t row);

/* For any type but text. */
static inline double pt_column_number(const PtColumn *column, size_t row)
{
    return column->floats ? (double)column->floats[row] : column->doubles[row];
}

/* For text; NULL where it is missing. */
static inline const char *pt_column_text(const PtColumn *column, size_t row)
{
    return column->codes[row] == PT_CODE_MISSING ? NULL : column->values[column->codes[row]];
}
