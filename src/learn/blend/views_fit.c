/* Finds a blend's measures and contrasts, and chooses what its trees see. */
#include "learn/blend/views.h"
#include "learn/sort.h"

enum {
    SAMPLE_ROWS = 8192,
    CONTRASTS_PER_MEASURE = 2,
    SPARSE_TREE_FEATURES = 128, /* beside the measures */
    MAX_TREE_CELLS = 1 << 25,
};

static PtRow sampled_row(const PtDataset *train, size_t index, size_t count)
{
    return pt_dataset_row(train, index * train->n_rows / count);
}

static bool *find_measured_features(const PtDataset *train)
{
    bool *measured = g_new0(bool, train->n_features + 1), sparse = pt_dataset_is_sparse(train);
    for (size_t r = 0; r < train->n_rows; r++) {
        PtRow row = pt_dataset_row(train, r);
        for (uint32_t i = 0; i < row.count; i++) {
            float value = row.values[i];
            measured[pt_row_column(row, i)] |= sparse ? !(value >= 0 && value <= 1) : value != 0 && value != 1;
        }
    }
    return measured;
}

/* A run of equal values becomes a knot, at its middle rank, if it covers one of the evenly spaced quantiles. */
static void place_knots(PtMeasure *measure, const PtKeyed *sorted, size_t count)
{
    for (size_t start = 0, end = 0, quantile = 0; start < count; start = end) {
        while (end < count && sorted[end].key == sorted[start].key)
            end++;
        size_t before = quantile;
        while (quantile < PT_MEASURE_KNOTS && quantile * (count - 1) / (PT_MEASURE_KNOTS - 1) < end)
            quantile++;
        if (quantile == before)
            continue;
        measure->knots[measure->n_knots] = pt_key_float(sorted[start].key);
        measure->ranks[measure->n_knots++] = (float)(((double)(start + end) / (double)count - 1) * sqrt(3));
    }
}

static PtMeasure fit_measure(const PtDataset *train, uint32_t feature, size_t n_sampled, PtKeyed *values)
{
    size_t count = 0;
    for (size_t i = 0; i < n_sampled; i++) {
        float value = pt_row_value(sampled_row(train, i, n_sampled), feature);
        if (isfinite(value))
            values[count++] = (PtKeyed){pt_float_key(value), 0};
    }
    if (count == 0)
        return (PtMeasure){.feature = feature, .n_knots = 1};
    pt_sort_keyed(values, count);
    PtMeasure measure = {.feature = feature, .log_scale = 1};
    place_knots(&measure, values, count);

    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double logarithm = pt_measure_logarithm(&measure, pt_key_float(values[i].key)), step = logarithm - mean;
        mean += step / (double)(i + 1);
        squares += step * (logarithm - mean);
    }
    measure.log_mean = (float)mean;
    measure.log_scale = squares > 1e-12 ? (float)sqrt((double)count / squares) : 0;
    return measure;
}

static void find_contrasts(PtViews *views, const PtDataset *train, size_t n_sampled)
{
    uint32_t count = MIN(views->measures->len, PT_MAX_CONTRASTED), n_pairs = 0;
    g_autofree double *products = g_new0(double, (count * count) + 1);
    for (size_t r = 0; r < n_sampled; r++) {
        float ranks[PT_MAX_CONTRASTED];
        for (uint32_t i = 0; i < count; i++) {
            const PtMeasure *measure = &g_array_index(views->measures, PtMeasure, i);
            ranks[i] = pt_measure_rank(measure, pt_row_value(sampled_row(train, r, n_sampled), measure->feature));
            for (uint32_t j = 0; j <= i; j++)
                products[i * count + j] += ranks[i] * ranks[j];
        }
    }
    /* A correlation within three standard errors of 0 could be chance. */
    double least = MAX(0.1, 3 / sqrt((double)n_sampled));
    g_autofree PtKeyed *pairs = g_new(PtKeyed, (count * count) + 1);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            double strength = fabs(products[i * count + j]) / sqrt(products[i * count + i] * products[j * count + j]);
            if (strength >= least)
                pairs[n_pairs++] = (PtKeyed){pt_float_key((float)-strength), i * count + j};
        }
    }
    pt_sort_keyed(pairs, n_pairs);
    for (uint32_t p = 0; p < n_pairs && p < MIN(CONTRASTS_PER_MEASURE * count, PT_MAX_CONTRASTS); p++) {
        PtContrast contrast = {pairs[p].payload / count, pairs[p].payload % count, products[pairs[p].payload] < 0};
        g_array_append_val(views->contrasts, contrast);
    }
}

PtViews *pt_views_new(const PtDataset *train)
{
    PtViews *views = pt_views_new_empty(train->n_features);
    size_t n_sampled = MIN(train->n_rows, SAMPLE_ROWS);
    g_autofree bool *measured = find_measured_features(train);
    g_autofree PtKeyed *values = g_new(PtKeyed, n_sampled);
    for (uint32_t feature = 0; feature < train->n_features; feature++) {
        if (!measured[feature])
            continue;
        PtMeasure measure = fit_measure(train, feature, n_sampled, values);
        g_array_append_val(views->measures, measure);
    }
    find_contrasts(views, train, n_sampled);
    return views;
}

void pt_views_choose(PtViews *views, const PtDataset *train, const PtLinear *linear)
{
    g_autofree float *leaning = g_new0(float, train->n_features + 1);
    size_t n_sampled = MIN(train->n_rows, SAMPLE_ROWS), wanted = PT_MAX_TREE_FEATURES;
    for (size_t r = 0; r < n_sampled; r++) {
        PtRow row = sampled_row(train, r, n_sampled);
        for (uint32_t i = 0; i < row.count; i++) {
            float term = isnan(row.values[i]) ? 0 : linear->weights[pt_row_column(row, i)] * row.values[i];
            leaning[pt_row_column(row, i)] += term * term;
        }
    }
    for (uint32_t m = 0; m < views->measures->len; m++)
        leaning[g_array_index(views->measures, PtMeasure, m).feature] =
            1e30F * (1e-6F + fabsf(linear->weights[views->n_features + m]));
    if (pt_dataset_is_sparse(train))
        wanted =
            MIN(wanted, views->measures->len + CLAMP(MAX_TREE_CELLS / (train->n_rows + 1), 16, SPARSE_TREE_FEATURES));

    g_autofree PtKeyed *order = g_new(PtKeyed, train->n_features + 1);
    for (uint32_t feature = 0; feature < train->n_features; feature++)
        order[feature] = (PtKeyed){pt_float_key(-leaning[feature]), feature};
    pt_sort_keyed(order, train->n_features);
    wanted = MIN(wanted, train->n_features);
    for (size_t i = 0; i < wanted; i++)
        order[i].key = order[i].payload;
    pt_sort_keyed(order, wanted);
    g_array_set_size(views->tree_features, 0);
    for (size_t i = 0; i < wanted; i++)
        g_array_append_val(views->tree_features, order[i].key);
}
