/* Labelled rows of numbers, dense or sparse. NaN is a missing value; a column that a sparse row omits is 0. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Features are numbered below this. */
#define PT_MAX_FEATURES (1U << 24)

typedef struct {
    const float *values;
    const uint32_t *columns; /* ascending; NULL in a dense row */
    uint32_t count;
} PtRow;

static inline PtRow pt_row_dense(const float *values, uint32_t count)
{
    return (PtRow){.values = values, .count = count};
}

/* The feature that `row.values[i]` belongs to. */
static inline uint32_t pt_row_column(PtRow row, uint32_t i)
{
    return row.columns ? row.columns[i] : i;
}

float pt_row_value(PtRow row, uint32_t feature);

/* Shared by a dataset and its subsets. */
typedef struct {
    float *values;
    uint32_t *columns; /* NULL when dense */
    size_t *offsets;   /* when sparse, row r is values[offsets[r]] up to values[offsets[r + 1]] */
    size_t capacity;   /* of `values` and `columns` */
} PtRowStorage;

typedef struct {
    size_t n_rows;
    uint32_t n_features;
    uint32_t n_classes; /* at least 2; grows as rows with higher labels are added */
    uint32_t *labels;   /* per row, below n_classes; may be edited */
    float *weights;     /* per row, finite and not negative; may be edited */

    PtRowStorage *storage;
    uint32_t *stored_rows; /* in a subset, where each row lies in `storage` */
    size_t capacity;
} PtDataset;

PtDataset *pt_dataset_new_dense(uint32_t n_features);
PtDataset *pt_dataset_new_sparse(uint32_t n_features);

/* No rows, with the form, features and classes of `data`. */
PtDataset *pt_dataset_new_like(const PtDataset *data);

/* Takes over `values`, n_rows x n_features from g_malloc. Labels start as 0 and weights as 1. */
PtDataset *pt_dataset_new_take(float *values, size_t n_rows, uint32_t n_features);

/* The given rows, which may repeat; NULL means the first `count`. Values are shared, labels and weights are copied.
 * It may outlive `data`, and takes no new rows. */
PtDataset *pt_dataset_subset(const PtDataset *data, const uint32_t *rows, size_t count);

/* All rows as such a subset, with label 1 for class `label` and 0 for the rest. */
PtDataset *pt_dataset_against_rest(const PtDataset *data, uint32_t label);

void pt_dataset_free(PtDataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtDataset, pt_dataset_free)

/* Makes room for `n_rows` in all, which saves copying as a dense dataset grows. */
void pt_dataset_reserve(PtDataset *data, size_t n_rows);

/* Copies a row of either form. Here alone, sparse columns may come in any order; repeats are summed. */
void pt_dataset_add(PtDataset *data, PtRow row, uint32_t label, float weight);

/* Copies those of `rows` that have weight. */
void pt_dataset_append(PtDataset *data, const PtDataset *rows);

static inline bool pt_dataset_is_sparse(const PtDataset *data)
{
    return data->storage->columns != NULL;
}

/* Valid until the next row is added. */
static inline PtRow pt_dataset_row(const PtDataset *data, size_t row)
{
    const PtRowStorage *storage = data->storage;
    size_t stored = data->stored_rows ? data->stored_rows[row] : row;
    if (!storage->columns)
        return pt_row_dense(storage->values + stored * data->n_features, data->n_features);
    size_t start = storage->offsets[stored];
    return (PtRow){storage->values + start, storage->columns + start, (uint32_t)(storage->offsets[stored + 1] - start)};
}

/* Writes the summed weight of each of the n_classes classes, and returns their total. */
double pt_dataset_class_weights(const PtDataset *data, double *weights);

/* Scales weights so that every class that has rows weighs the same, and the total stays. */
void pt_dataset_balance(PtDataset *data);
