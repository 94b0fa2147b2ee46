/* SMOTE (Chawla et al. 2002): a new row lies at a random point between a row and one of its five nearest neighbours in
 * the same class. Unlike the paper we measure nearness on scaled features, so that no column decides it by its unit.
 * Where either row lacks a value, the new row takes the nearer one's. */
#include "learn/smote.h"

#include "learn/class_rows.h"
#include "learn/neighbours.h"
#include "learn/random.h"
#include "learn/scaler.h"
#include "learn/simd.h"

enum {
    NEIGHBOURS = 5
};

PT_INLINE float between(float from, float to, float step)
{
    float value = from + step * (to - from), nearer = step < 0.5F ? from : to;
    return fabsf(value) < INFINITY ? value : nearer;
}

PT_VECTORIZED static void blend_dense(const float *from, const float *to, float step, size_t count,
                                      float *restrict values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = between(from[i], to[i], step);
}

static PtRow blend(PtRow from, PtRow to, float step, float *values, uint32_t *columns)
{
    if (!from.columns || !to.columns) {
        blend_dense(from.values, to.values, step, from.count, values);
        return pt_row_dense(values, from.count);
    }
    uint32_t count = 0;
    for (uint32_t i = 0, j = 0; i < from.count || j < to.count; count++) {
        uint32_t next_from = i < from.count ? from.columns[i] : UINT32_MAX;
        uint32_t next_to = j < to.count ? to.columns[j] : UINT32_MAX;
        float first = next_from <= next_to ? from.values[i++] : 0, second = next_to <= next_from ? to.values[j++] : 0;
        columns[count] = MIN(next_from, next_to);
        values[count] = between(first, second, step);
    }
    return (PtRow){values, columns, count};
}

/* Returns `k` neighbours, itself among them, of each of the first `count` rows. */
static PtNeighbour *find_neighbours(const PtDataset *members, size_t count, uint32_t k, unsigned threads)
{
    g_autoptr(PtScaler) scaler = pt_scaler_fit(members);
    g_autoptr(PtDataset) points = pt_scaler_apply(scaler, members);
    g_autoptr(PtDataset) queries = pt_dataset_subset(points, NULL, count);
    g_autoptr(PtNeighbours) neighbours = pt_neighbours_new(points);
    return pt_neighbours_find(neighbours, queries, k, threads);
}

/* The members, which come shuffled, take turns as the starting row. */
static void add_rows(PtDataset *out, const PtDataset *members, size_t wanted, PtRandom *random, unsigned threads)
{
    g_assert(members->n_rows > 0);
    uint32_t k = (uint32_t)MIN(NEIGHBOURS + 1, members->n_rows);
    g_autofree PtNeighbour *nearest = find_neighbours(members, MIN(wanted, members->n_rows), k, threads);
    g_autofree float *values = g_new(float, members->n_features + 1);
    g_autofree uint32_t *columns = g_new(uint32_t, members->n_features + 1);
    for (size_t made = 0; made < wanted; made++) {
        size_t from = made % members->n_rows;
        size_t to = nearest[from * k + (k > 1) + pt_random_below(random, k - 1)].row;
        float step = (float)pt_random_uniform(random);
        PtRow row = blend(pt_dataset_row(members, from), pt_dataset_row(members, to), step, values, columns);
        pt_dataset_add(out, row, members->labels[from], between(members->weights[from], members->weights[to], step));
    }
}

static size_t shortfall(size_t count, size_t below, size_t size)
{
    return count > 0 && count < MIN(below, size) ? size - count : 0;
}

PtDataset *pt_smote(const PtDataset *train, size_t below, size_t size, const PtResampleOptions *options)
{
    g_autoptr(PtClassRows) classes = pt_class_rows_new(train);
    PtDataset *out = (pt_dataset_is_sparse(train) ? pt_dataset_new_sparse : pt_dataset_new_dense)(train->n_features);
    out->n_classes = train->n_classes;
    size_t total = train->n_rows;
    for (uint32_t label = 0; label < train->n_classes; label++)
        total += shortfall(pt_class_size(classes, label), below, size);
    pt_dataset_reserve(out, total);
    for (size_t row = 0; row < train->n_rows; row++)
        pt_dataset_add(out, pt_dataset_row(train, row), train->labels[row], train->weights[row]);
    for (uint32_t label = 0; label < train->n_classes; label++) {
        size_t count = pt_class_size(classes, label);
        if (shortfall(count, below, size) == 0)
            continue;
        PtRandom random = pt_random(options->seed, label);
        pt_random_shuffle(&random, pt_class_members(classes, label), count, count);
        g_autoptr(PtDataset) members = pt_dataset_subset(train, pt_class_members(classes, label), count);
        add_rows(out, members, size - count, &random, options->threads);
    }
    return out;
}
