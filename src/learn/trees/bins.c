#include "learn/trees/bins.h"

#include "learn/random.h"
#include "learn/simd.h"
#include "learn/trees/cuts.h"

#include <math.h>

enum {
    SAMPLE_ROWS = 1 << 16, /* dense cuts come from this many rows */
    SAMPLE_FEATURES = 4,   /* gathered in one pass over them */
    SEARCHES = 8,
    BLOCK_ROWS = 256,
    BLOCK_FEATURES = 256,
    FEWEST_SPARSE_BINS = 4,
};

typedef struct {
    const PtDataset *data;
    PtBins *bins;
    uint32_t max_bins, min_leaf;
    PtColumn *features; /* per feature, before the useless ones are dropped; first_bin is a place in `cuts` */
    float *cuts;
    float *entry_values; /* sparse: beside by_column */
} Builder;

void pt_bins_free(PtBins *bins)
{
    if (!bins)
        return;
    g_free(bins->columns);
    g_free(bins->cuts);
    g_free(bins->by_column);
    g_free(bins->by_row);
    g_free(bins->entry_rows);
    g_free(bins->row_starts);
    g_free(bins->row_bins);
    g_free(bins->bin_columns);
    g_free(bins);
}

/* Binary searches, in step so that their loads overlap. */
PT_INLINE void find_bins_together(const float *cuts, uint32_t n_cuts, const float *values, size_t count, uint8_t *found)
{
    size_t at[SEARCHES] = {0};
    for (size_t span = n_cuts + 1; span > 1; span -= span / 2) {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            at[i] += span / 2 & -(size_t)(cuts[at[i] + span / 2 - 1] < values[i]);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        found[i] = (uint8_t)(isnan(values[i]) ? n_cuts + 1 : at[i]);
}

static void find_bins(const float *cuts, uint32_t n_cuts, const float *values, size_t count, uint8_t *found)
{
    size_t i = 0;
    for (; i + SEARCHES <= count; i += SEARCHES)
        find_bins_together(cuts, n_cuts, values + i, SEARCHES, found + i);
    for (; i < count; i++)
        find_bins_together(cuts, n_cuts, values + i, 1, found + i);
}

static void keep_useful_features(Builder *builder)
{
    PtBins *bins = builder->bins;
    uint32_t n_features = builder->data->n_features;
    for (uint32_t f = 0; f < n_features; f++) {
        const PtColumn *feature = &builder->features[f];
        bins->n_columns += feature->n_cuts > 0 || feature->has_missing;
        bins->n_bins += feature->n_cuts > 0 || feature->has_missing ? feature->n_cuts + 2 : 0;
    }
    bins->columns = g_new(PtColumn, bins->n_columns + 1);
    bins->cuts = g_new(float, bins->n_bins + 1);
    for (uint32_t f = 0, count = 0, first_bin = 0; f < n_features; f++) {
        PtColumn column = builder->features[f];
        if (column.n_cuts == 0 && !column.has_missing)
            continue;
        float *cuts = bins->cuts + first_bin;
        memcpy(cuts, builder->cuts + column.first_bin, column.n_cuts * sizeof *cuts);
        cuts[column.n_cuts] = cuts[column.n_cuts + 1] = INFINITY;
        column.feature = f;
        column.first_bin = first_bin;
        first_bin += column.n_cuts + 2;
        bins->columns[count++] = column;
    }
}

/* ---- Dense ---- */

static void cut_dense_feature(Builder *builder, uint32_t f, PtKeyed *values, size_t count)
{
    PtColumn *feature = &builder->features[f];
    feature->first_bin = f * builder->max_bins;
    feature->n_cuts = pt_find_cuts(values, count, builder->max_bins, builder->cuts + feature->first_bin);
}

static size_t add_value(PtColumn *feature, float value, PtKeyed *values, size_t count)
{
    feature->has_missing |= isnan(value);
    values[count] = (PtKeyed){pt_float_key(value), 1};
    return count + !isnan(value);
}

static void cut_dense_features(size_t task, G_GNUC_UNUSED unsigned worker, void *data)
{
    Builder *builder = data;
    size_t n_rows = builder->data->n_rows, n_sampled = MIN(n_rows, SAMPLE_ROWS);
    uint32_t first = (uint32_t)task * SAMPLE_FEATURES, width = MIN(SAMPLE_FEATURES, builder->data->n_features - first);
    g_autofree PtKeyed *values = g_new(PtKeyed, width * n_sampled + 1);
    size_t counts[SAMPLE_FEATURES] = {0};
    PtRandom random = pt_random(0, 0);
    for (size_t i = 0; i < n_sampled; i++) {
        size_t row = i * n_rows / n_sampled + pt_random_below(&random, (uint32_t)(n_rows / n_sampled));
        const float *from = pt_dataset_row(builder->data, row).values + first;
        for (uint32_t j = 0; j < width; j++)
            counts[j] = add_value(&builder->features[first + j], from[j], values + j * n_sampled, counts[j]);
    }
    for (uint32_t j = 0; j < width; j++) {
        cut_dense_feature(builder, first + j, values + j * n_sampled, counts[j]);
        if (builder->features[first + j].n_cuts > 0 || n_sampled == n_rows)
            continue;
        /* A feature is dropped as constant only on the word of all rows. */
        g_autofree PtKeyed *all = g_new(PtKeyed, n_rows);
        size_t count = 0;
        for (size_t row = 0; row < n_rows; row++)
            count = add_value(&builder->features[first + j], pt_dataset_row(builder->data, row).values[first + j], all,
                              count);
        cut_dense_feature(builder, first + j, all, count);
    }
}

static void bin_dense_rows(size_t task, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Builder *builder = data;
    const PtBins *bins = builder->bins;
    size_t first = task * BLOCK_ROWS, count = MIN(BLOCK_ROWS, bins->n_rows - first), width = bins->width;
    const float *rows[BLOCK_ROWS];
    for (size_t i = 0; i < count; i++)
        rows[i] = pt_dataset_row(builder->data, first + i).values;
    for (uint32_t c = 0; c < bins->n_columns; c++) {
        PtColumn column = bins->columns[c];
        float values[BLOCK_ROWS];
        for (size_t i = 0; i < count; i++)
            values[i] = rows[i][column.feature];
        uint8_t *found = bins->by_column + column.first_entry + first;
        find_bins(bins->cuts + column.first_bin, column.n_cuts, values, count, found);
        uint8_t *to = bins->by_row + (c / width * bins->n_rows + first) * width + c % width;
        for (size_t i = 0; i < count; i++)
            to[i * width] = found[i];
    }
}

static void bin_dense(Builder *builder, PtPool *pool)
{
    PtBins *bins = builder->bins;
    builder->cuts = g_new(float, ((size_t)builder->data->n_features * builder->max_bins) + 1);
    pt_pool_run(pool, pt_block_count(builder->data->n_features, SAMPLE_FEATURES), cut_dense_features, builder);
    keep_useful_features(builder);

    /* As many groups for each thread, each of an even width. */
    size_t threads = pt_pool_threads(pool), columns = MAX(bins->n_columns, 1);
    bins->width =
        2 * (uint32_t)pt_block_count(columns, 2 * threads * pt_block_count(columns, PT_GROUP_WIDTH * threads));
    bins->n_groups = (uint32_t)pt_block_count(bins->n_columns, bins->width);
    bins->by_row = g_malloc0(bins->n_rows * bins->n_groups * bins->width + 1);
    bins->by_column = g_malloc(bins->n_rows * bins->n_columns + 1);
    for (uint32_t c = 0; c < bins->n_columns; c++) {
        bins->columns[c].first_entry = c * bins->n_rows;
        bins->columns[c].n_entries = bins->n_rows;
    }
    pt_pool_run(pool, pt_block_count(bins->n_rows, BLOCK_ROWS), bin_dense_rows, builder);
    for (PtColumn *column = bins->columns; column < bins->columns + bins->n_columns; column++)
        column->has_missing = memchr(bins->by_column + column->first_entry, (int)pt_missing_bin(column), bins->n_rows);
}

/* ---- Sparse ---- */

static uint32_t sparse_bins_allowed(const Builder *builder, const PtColumn *feature)
{
    size_t allowed = FEWEST_SPARSE_BINS + feature->n_entries / MAX(builder->min_leaf, 4);
    return (uint32_t)MIN(allowed, builder->max_bins);
}

static void gather_sparse_features(Builder *builder)
{
    const PtDataset *data = builder->data;
    g_autofree size_t *next = g_new0(size_t, data->n_features + 1);
    for (size_t r = 0; r < data->n_rows; r++) {
        PtRow row = pt_dataset_row(data, r);
        for (uint32_t i = 0; i < row.count; i++)
            next[row.columns[i]]++;
    }
    size_t n_entries = 0, n_cuts = 0;
    for (uint32_t f = 0; f < data->n_features; f++) {
        if (next[f] < builder->min_leaf) {
            next[f] = SIZE_MAX;
            continue;
        }
        builder->features[f] =
            (PtColumn){.first_bin = (uint32_t)n_cuts, .first_entry = n_entries, .n_entries = next[f]};
        n_cuts += sparse_bins_allowed(builder, &builder->features[f]);
        next[f] = n_entries;
        n_entries += builder->features[f].n_entries;
    }
    builder->cuts = g_new(float, n_cuts + 1);
    builder->entry_values = g_new(float, n_entries + 1);
    builder->bins->entry_rows = g_new(uint32_t, n_entries + 1);
    builder->bins->by_column = g_malloc(n_entries + 1);
    for (size_t r = 0; r < data->n_rows; r++) {
        PtRow row = pt_dataset_row(data, r);
        for (uint32_t i = 0; i < row.count; i++) {
            if (next[row.columns[i]] == SIZE_MAX)
                continue;
            size_t entry = next[row.columns[i]]++;
            builder->entry_values[entry] = row.values[i];
            builder->bins->entry_rows[entry] = (uint32_t)r;
        }
    }
}

static void bin_sparse_feature(const Builder *builder, PtColumn *feature)
{
    const float *entries = builder->entry_values + feature->first_entry;
    g_autofree PtKeyed *values = g_new(PtKeyed, feature->n_entries + 1);
    size_t count = 0;
    for (size_t i = 0; i < feature->n_entries; i++)
        count = add_value(feature, entries[i], values, count);
    if (feature->n_entries < builder->data->n_rows)
        values[count++] = (PtKeyed){pt_float_key(0), (uint32_t)(builder->data->n_rows - feature->n_entries)};
    float *cuts = builder->cuts + feature->first_bin;
    feature->n_cuts = pt_find_cuts(values, count, sparse_bins_allowed(builder, feature), cuts);
    find_bins(cuts, feature->n_cuts, &(float){0}, 1, &feature->zero_bin);
    find_bins(cuts, feature->n_cuts, entries, feature->n_entries, builder->bins->by_column + feature->first_entry);
}

static void bin_sparse_features(size_t task, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Builder *builder = data;
    for (size_t f = task * BLOCK_FEATURES; f < MIN((task + 1) * BLOCK_FEATURES, builder->data->n_features); f++)
        if (builder->features[f].n_entries > 0)
            bin_sparse_feature(builder, &builder->features[f]);
}

static void index_sparse_rows(PtBins *bins)
{
    /* Counted two places on, so that filling moves each start to where it belongs. */
    size_t *starts = bins->row_starts = g_new0(size_t, bins->n_rows + 2);
    for (const PtColumn *column = bins->columns; column < bins->columns + bins->n_columns; column++)
        for (size_t i = 0; i < column->n_entries; i++)
            starts[bins->entry_rows[column->first_entry + i] + 2]++;
    for (size_t r = 0; r < bins->n_rows; r++)
        starts[r + 2] += starts[r + 1];
    bins->row_bins = g_new(uint32_t, starts[bins->n_rows + 1] + 1);
    bins->bin_columns = g_new(uint32_t, bins->n_bins + 1);
    for (uint32_t c = 0; c < bins->n_columns; c++) {
        PtColumn column = bins->columns[c];
        for (size_t i = column.first_entry; i < column.first_entry + column.n_entries; i++)
            bins->row_bins[starts[bins->entry_rows[i] + 1]++] = column.first_bin + bins->by_column[i];
        for (uint32_t bin = 0; bin <= pt_missing_bin(&column); bin++)
            bins->bin_columns[column.first_bin + bin] = c;
    }
}

static void bin_sparse(Builder *builder, PtPool *pool)
{
    gather_sparse_features(builder);
    pt_pool_run(pool, pt_block_count(builder->data->n_features, BLOCK_FEATURES), bin_sparse_features, builder);
    g_free(builder->entry_values);
    keep_useful_features(builder);
    index_sparse_rows(builder->bins);
}

PtBins *pt_bins_new(const PtDataset *data, uint32_t max_bins, uint32_t min_leaf, PtPool *pool)
{
    g_assert(max_bins >= 2 && max_bins <= PT_MAX_BINS);
    PtBins *bins = g_new0(PtBins, 1);
    bins->n_rows = data->n_rows;
    bins->sparse = pt_dataset_is_sparse(data);
    g_autofree PtColumn *features = g_new0(PtColumn, data->n_features + 1);
    Builder builder = {data, bins, max_bins, MAX(min_leaf, 1), .features = features};
    if (bins->sparse)
        bin_sparse(&builder, pool);
    else
        bin_dense(&builder, pool);
    g_free(builder.cuts);
    return bins;
}
