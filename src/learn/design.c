#include "learn/design.h"

#include "base/memory.h"
#include "learn/simd.h"

#include <float.h>

enum {
    LANES = 8,
    WIDE_LANES = 4 * LANES,
};

/* Per feature. */
typedef struct {
    double *sums, *squares;
    uint32_t *counts;
} Moments;

PT_INLINE double usable(float value)
{
    return fabsf(value) <= FLT_MAX ? value : 0;
}

PT_INLINE void measure_value(Moments moments, size_t feature, double value, double weight)
{
    moments.sums[feature] += weight * value;
    moments.squares[feature] += weight * value * value;
    moments.counts[feature] += value != 0;
}

PT_VECTORIZED static double measure_features(const PtDataset *train, Moments moments)
{
    double total = 0;
    for (size_t r = 0; r < train->n_rows; r++) {
        PtRow row = pt_dataset_row(train, r);
        double weight = train->weights[r];
        total += weight;
        if (weight > 0 && row.columns)
            for (size_t i = 0; i < row.count; i++)
                measure_value(moments, row.columns[i], usable(row.values[i]), weight);
        else if (weight > 0)
            for (size_t i = 0; i < row.count; i++)
                measure_value(moments, i, usable(row.values[i]), weight);
    }
    return total;
}

static PtDataset *copy_sparse(const PtDesign *design, const PtDataset *train, uint32_t count)
{
    g_autofree uint32_t *places = g_new0(uint32_t, train->n_features + 1); /* 1 + its column, or 0 if dropped */
    for (uint32_t column = 0; column < count; column++)
        places[design->features[column]] = column + 1;
    PtDataset *rows = pt_dataset_new_sparse(count);
    g_autofree float *values = g_new0(float, count + 1);
    g_autofree uint32_t *columns = g_new(uint32_t, count + 1);
    for (size_t r = 0; r < train->n_rows; r++) {
        if (train->weights[r] == 0)
            continue;
        PtRow row = pt_dataset_row(train, r), copy = {values, columns, 0};
        for (uint32_t i = 0; i < row.count; i++) {
            uint32_t column = places[pt_row_column(row, i)];
            if (column-- == 0)
                continue;
            columns[copy.count] = column;
            values[copy.count++] = (float)(usable(row.values[i]) * design->scales[column]);
        }
        pt_dataset_add(rows, copy, train->labels[r], train->weights[r]);
    }
    return rows;
}

PT_VECTORIZED static void standardise(const PtDesign *design, const float *from, size_t count, float *to)
{
    if (count < design->n_original) {
        for (size_t column = 0; column < count; column++)
            to[column] = from[design->features[column]];
        from = to;
    }
    for (size_t column = 0; column < count; column++)
        to[column] = (float)((usable(from[column]) - design->means[column]) * design->scales[column]);
}

static PtDataset *copy_dense(const PtDesign *design, const PtDataset *train, uint32_t count)
{
    size_t width = (size_t)(count + LANES - 1) / LANES * LANES, n_rows = 0;
    for (size_t r = 0; r < train->n_rows; r++)
        n_rows += train->weights[r] != 0;
    PtDataset *rows = pt_dataset_new_take(pt_large_new(n_rows * width, sizeof(float)), n_rows, (uint32_t)width);
    for (size_t r = 0, at = 0; r < train->n_rows; r++) {
        if (train->weights[r] == 0)
            continue;
        standardise(design, pt_dataset_row(train, r).values, count, rows->storage->values + at * width);
        rows->labels[at] = train->labels[r];
        rows->weights[at++] = train->weights[r];
    }
    return rows;
}

PtDesign *pt_design_new(const PtDataset *train, uint32_t min_count, double curvature, double l2)
{
    g_autofree double *sums = g_new0(double, train->n_features + 1), *squares = g_new0(double, train->n_features + 1);
    g_autofree uint32_t *counts = g_new0(uint32_t, train->n_features + 1);
    PtDesign *design = g_new0(PtDesign, 1);
    design->n_original = train->n_features;
    design->total_weight = measure_features(train, (Moments){sums, squares, counts});
    design->features = g_new0(uint32_t, train->n_features + LANES);
    design->means = g_new0(double, train->n_features + LANES);
    design->scales = g_new0(double, train->n_features + LANES);

    bool sparse = pt_dataset_is_sparse(train);
    uint32_t count = 0;
    for (uint32_t f = 0; f < train->n_features; f++) {
        double mean = sparse ? 0 : sums[f] / design->total_weight;
        double spread = squares[f] - mean * sums[f];
        if (counts[f] < min_count || spread <= 1e-14 * squares[f])
            continue;
        design->features[count] = f;
        design->means[count] = mean;
        design->scales[count++] = 1 / sqrt(curvature * spread + l2);
    }
    design->rows = (sparse ? copy_sparse : copy_dense)(design, train, count);
    return design;
}

void pt_design_free(PtDesign *design)
{
    if (!design)
        return;
    pt_dataset_free(design->rows);
    g_free(design->features);
    g_free(design->means);
    g_free(design->scales);
    g_free(design);
}

PT_VECTORIZED static void multiply_dense(const float *values, size_t count, size_t width, const double *weights,
                                         double *products)
{
    for (size_t row = 0; row < count; row++, values += width) {
        double sums[LANES] = {0};
        for (size_t i = 0; i < width; i += LANES)
            for (size_t lane = 0; lane < LANES; lane++)
                sums[lane] += values[i + lane] * weights[i + lane];
        products[row] = ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    }
}

void pt_design_multiply(const PtDesign *design, size_t first, size_t count, const double *weights, double *products)
{
    if (!pt_dataset_is_sparse(design->rows)) {
        multiply_dense(pt_dataset_row(design->rows, first).values, count, design->rows->n_features, weights, products);
        return;
    }
    for (size_t r = 0; r < count; r++) {
        PtRow row = pt_dataset_row(design->rows, first + r);
        double sum = 0;
        for (size_t i = 0; i < row.count; i++)
            sum += row.values[i] * weights[pt_row_column(row, (uint32_t)i)];
        products[r] = sum;
    }
}

PT_INLINE void accumulate_lanes(const float *values, size_t count, size_t width, const double *scales, size_t n_lanes,
                                double *restrict sums)
{
    double lanes[WIDE_LANES] = {0};
    for (size_t row = 0; row < count; row++, values += width)
#pragma GCC unroll 4 /* unrolled whole, it is not vectorised */
        for (size_t lane = 0; lane < n_lanes; lane++)
            lanes[lane] += scales[row] * values[lane];
    for (size_t lane = 0; lane < n_lanes; lane++)
        sums[lane] += lanes[lane];
}

PT_VECTORIZED static void accumulate_dense(const float *values, size_t count, size_t width, const double *scales,
                                           double *restrict sums)
{
    size_t i = 0;
    for (; i + WIDE_LANES <= width; i += WIDE_LANES)
        accumulate_lanes(values + i, count, width, scales, WIDE_LANES, sums + i);
    for (; i < width; i += LANES)
        accumulate_lanes(values + i, count, width, scales, LANES, sums + i);
}

void pt_design_accumulate(const PtDesign *design, size_t first, size_t count, const double *scales, double *sums)
{
    if (!pt_dataset_is_sparse(design->rows)) {
        accumulate_dense(pt_dataset_row(design->rows, first).values, count, design->rows->n_features, scales, sums);
        return;
    }
    for (size_t r = 0; r < count; r++) {
        PtRow row = pt_dataset_row(design->rows, first + r);
        double scale = scales[r];
        for (size_t i = 0; scale != 0 && i < row.count; i++)
            sums[pt_row_column(row, (uint32_t)i)] += scale * row.values[i];
    }
}

PtLinear *pt_design_model(const PtDesign *design, const double *weights, double bias)
{
    PtLinear *linear = pt_linear_new(design->n_original);
    for (uint32_t column = 0; column < design->rows->n_features; column++) {
        float weight = (float)CLAMP(weights[column] * design->scales[column], -1e38, 1e38);
        linear->weights[design->features[column]] += weight;
        bias -= weight * design->means[column];
    }
    linear->bias = (float)bias;
    return linear;
}
