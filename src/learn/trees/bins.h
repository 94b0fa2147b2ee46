/* Training rows with each value replaced by the number of its bin, kept both by column and by row. Constant features
 * are left out, so a column's number is not its feature's. */
#pragma once

#include "base/parallel.h"
#include "learn/dataset.h"

enum {
    PT_MAX_BINS = 255,   /* and one more for missing values */
    PT_GROUP_WIDTH = 16, /* at most: the histograms of a group of columns fit in the first cache */
};

typedef struct {
    uint32_t feature;
    uint32_t n_cuts; /* values are in bins 0 to n_cuts, and missing ones in the next */
    bool has_missing;
    uint8_t zero_bin;
    uint32_t first_bin;            /* when the bins of all columns are numbered through */
    size_t first_entry, n_entries; /* in `by_column` */
} PtColumn;

typedef struct {
    size_t n_rows;
    uint32_t n_columns, n_bins;
    PtColumn *columns;
    float *cuts; /* per bin, its upper end */
    uint8_t *by_column;

    /* Dense: the columns in groups of `width`, each group a matrix of n_rows x width. */
    uint32_t width, n_groups;
    uint8_t *by_row;

    /* Sparse: only the values that were stored. */
    bool sparse;
    uint32_t *entry_rows;  /* beside `by_column` */
    size_t *row_starts;    /* n_rows + 1 places in `row_bins` */
    uint32_t *row_bins;    /* through-numbered, rising within a row */
    uint32_t *bin_columns; /* per through-numbered bin */
} PtBins;

/* In sparse data, features with fewer than `min_leaf` values are left out, and rare ones get few bins. */
PtBins *pt_bins_new(const PtDataset *data, uint32_t max_bins, uint32_t min_leaf, PtPool *pool);
void pt_bins_free(PtBins *bins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBins, pt_bins_free)

static inline uint32_t pt_missing_bin(const PtColumn *column)
{
    return column->n_cuts + 1;
}

/* A dense column: row r is in bin `first[r * stride]`. */
typedef struct {
    const uint8_t *first;
    size_t stride;
} PtColumnView;

/* Few, scattered rows share cache lines between columns in `by_row`; many share them between rows in `by_column`. */
static inline PtColumnView pt_bins_view(const PtBins *bins, uint32_t column, size_t rows_wanted)
{
    if (rows_wanted * 64 >= bins->n_rows)
        return (PtColumnView){bins->by_column + bins->columns[column].first_entry, 1};
    uint32_t group = column / bins->width;
    return (PtColumnView){bins->by_row + group * bins->n_rows * bins->width + column % bins->width, bins->width};
}
