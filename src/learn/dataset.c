#include "learn/dataset.h"

#include "learn/sort.h"

#include <string.h>

float pt_row_value(PtRow row, uint32_t feature)
{
    if (!row.columns)
        return feature < row.count ? row.values[feature] : 0;
    if (row.count == 0)
        return 0;
    uint32_t low = 0;
    for (uint32_t span = row.count; span > 1; span -= span / 2)
        low += row.columns[low + span / 2] <= feature ? span / 2 : 0;
    return row.columns[low] == feature ? row.values[low] : 0;
}

static void reserve_rows(PtDataset *data, size_t count)
{
    if (count <= data->capacity)
        return;
    data->capacity = MAX(count, 2 * data->capacity);
    data->labels = g_renew(uint32_t, data->labels, data->capacity);
    data->weights = g_renew(float, data->weights, data->capacity);
    if (pt_dataset_is_sparse(data) && !data->stored_rows)
        data->storage->offsets = g_renew(size_t, data->storage->offsets, data->capacity + 1);
}

static void reserve_values(PtRowStorage *storage, size_t count)
{
    if (count <= storage->capacity)
        return;
    storage->capacity = MAX(count, 2 * storage->capacity);
    storage->values = g_renew(float, storage->values, storage->capacity);
    if (storage->columns)
        storage->columns = g_renew(uint32_t, storage->columns, storage->capacity);
}

void pt_dataset_reserve(PtDataset *data, size_t n_rows)
{
    reserve_rows(data, n_rows);
    if (!pt_dataset_is_sparse(data))
        reserve_values(data->storage, n_rows * data->n_features);
}

PtDataset *pt_dataset_new_dense(uint32_t n_features)
{
    g_assert(n_features <= PT_MAX_FEATURES);
    PtDataset *data = g_new0(PtDataset, 1);
    data->n_features = n_features;
    data->n_classes = 2;
    data->storage = g_atomic_rc_box_new0(PtRowStorage);
    reserve_values(data->storage, 1);
    return data;
}

PtDataset *pt_dataset_new_sparse(uint32_t n_features)
{
    PtDataset *data = pt_dataset_new_dense(n_features);
    data->storage->columns = g_new(uint32_t, data->storage->capacity);
    data->storage->offsets = g_new0(size_t, 1);
    return data;
}

PtDataset *pt_dataset_new_like(const PtDataset *data)
{
    PtDataset *like = (pt_dataset_is_sparse(data) ? pt_dataset_new_sparse : pt_dataset_new_dense)(data->n_features);
    like->n_classes = data->n_classes;
    return like;
}

PtDataset *pt_dataset_new_take(float *values, size_t n_rows, uint32_t n_features)
{
    PtDataset *data = pt_dataset_new_dense(n_features);
    if (values) {
        g_free(data->storage->values);
        data->storage->values = values;
        data->storage->capacity = n_rows * n_features;
    }
    reserve_rows(data, n_rows);
    data->n_rows = n_rows;
    for (size_t row = 0; row < n_rows; row++) {
        data->labels[row] = 0;
        data->weights[row] = 1;
    }
    return data;
}

PtDataset *pt_dataset_subset(const PtDataset *data, const uint32_t *rows, size_t count)
{
    PtDataset *subset = g_new0(PtDataset, 1);
    subset->n_rows = count;
    subset->n_features = data->n_features;
    subset->n_classes = data->n_classes;
    subset->storage = g_atomic_rc_box_acquire(data->storage);
    subset->stored_rows = g_new(uint32_t, count + 1);
    reserve_rows(subset, count);
    for (size_t i = 0; i < count; i++) {
        uint32_t row = rows ? rows[i] : (uint32_t)i;
        g_assert(row < data->n_rows);
        subset->stored_rows[i] = data->stored_rows ? data->stored_rows[row] : row;
        subset->labels[i] = data->labels[row];
        subset->weights[i] = data->weights[row];
    }
    return subset;
}

PtDataset *pt_dataset_against_rest(const PtDataset *data, uint32_t label)
{
    PtDataset *binary = pt_dataset_subset(data, NULL, data->n_rows);
    binary->n_classes = 2;
    for (size_t row = 0; row < binary->n_rows; row++)
        binary->labels[row] = binary->labels[row] == label;
    return binary;
}

static void clear_storage(void *box)
{
    PtRowStorage *storage = box;
    g_free(storage->values);
    g_free(storage->columns);
    g_free(storage->offsets);
}

void pt_dataset_free(PtDataset *data)
{
    if (!data)
        return;
    g_atomic_rc_box_release_full(data->storage, clear_storage);
    g_free(data->stored_rows);
    g_free(data->labels);
    g_free(data->weights);
    g_free(data);
}

static void add_dense(PtDataset *data, PtRow row)
{
    reserve_values(data->storage, (data->n_rows + 1) * data->n_features);
    float *values = data->storage->values + data->n_rows * data->n_features;
    if (!row.columns && row.count == data->n_features && row.count > 0) {
        memcpy(values, row.values, row.count * sizeof *values);
        return;
    }
    memset(values, 0, data->n_features * sizeof *values);
    for (uint32_t i = 0; i < row.count; i++) {
        g_assert(pt_row_column(row, i) < data->n_features);
        values[pt_row_column(row, i)] += row.values[i];
    }
}

static bool is_tidy(PtRow row, uint32_t n_features)
{
    bool tidy = row.columns && row.count > 0 && row.columns[row.count - 1] < n_features && row.values[0] != 0;
    for (uint32_t i = 1; tidy && i < row.count; i++)
        tidy = row.columns[i - 1] < row.columns[i] && row.values[i] != 0;
    return tidy;
}

static void add_tidy(PtDataset *data, PtRow row)
{
    PtRowStorage *storage = data->storage;
    size_t end = storage->offsets[data->n_rows];
    reserve_values(storage, end + row.count);
    memcpy(storage->columns + end, row.columns, row.count * sizeof *row.columns);
    memcpy(storage->values + end, row.values, row.count * sizeof *row.values);
    storage->offsets[data->n_rows + 1] = end + row.count;
}

static void add_sparse(PtDataset *data, PtRow row)
{
    g_autofree PtKeyed *order = g_new(PtKeyed, row.count + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < row.count; i++) {
        if (row.values[i] == 0)
            continue;
        order[count] = (PtKeyed){pt_row_column(row, i), i};
        g_assert(order[count].key < data->n_features);
        count++;
    }
    pt_sort_keyed(order, count);

    PtRowStorage *storage = data->storage;
    size_t end = storage->offsets[data->n_rows];
    reserve_values(storage, end + count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || order[i].key != order[i - 1].key) {
            storage->columns[end] = order[i].key;
            storage->values[end++] = 0;
        }
        storage->values[end - 1] += row.values[order[i].payload];
    }
    storage->offsets[data->n_rows + 1] = end;
}

void pt_dataset_add(PtDataset *data, PtRow row, uint32_t label, float weight)
{
    g_assert(!data->stored_rows);
    reserve_rows(data, data->n_rows + 1);
    if (!pt_dataset_is_sparse(data))
        add_dense(data, row);
    else if (is_tidy(row, data->n_features))
        add_tidy(data, row);
    else
        add_sparse(data, row);
    data->labels[data->n_rows] = label;
    data->weights[data->n_rows++] = weight;
    data->n_classes = MAX(data->n_classes, label + 1);
}

void pt_dataset_append(PtDataset *data, const PtDataset *rows)
{
    for (size_t row = 0; row < rows->n_rows; row++)
        if (rows->weights[row] != 0)
            pt_dataset_add(data, pt_dataset_row(rows, row), rows->labels[row], rows->weights[row]);
    data->n_classes = MAX(data->n_classes, rows->n_classes);
}

double pt_dataset_class_weights(const PtDataset *data, double *weights)
{
    double total = 0;
    memset(weights, 0, data->n_classes * sizeof *weights);
    for (size_t row = 0; row < data->n_rows; row++) {
        weights[data->labels[row]] += data->weights[row];
        total += data->weights[row];
    }
    return total;
}

void pt_dataset_balance(PtDataset *data)
{
    g_autofree double *weights = g_new(double, data->n_classes);
    double total = pt_dataset_class_weights(data, weights);
    unsigned present = 0;
    for (uint32_t label = 0; label < data->n_classes; label++)
        present += weights[label] > 0;
    for (size_t row = 0; row < data->n_rows; row++)
        if (data->weights[row] > 0)
            data->weights[row] = (float)(data->weights[row] * total / (present * weights[data->labels[row]]));
}
