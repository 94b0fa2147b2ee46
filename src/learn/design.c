#include "learn/design.h"

#include "learn/simd.h"

enum {
    LANES = 8
};

typedef struct {
    double sum, squares;
    uint32_t count;
    uint32_t column; /* 1 + its place in the design, or 0 if dropped */
} Feature;

static double usable(float value)
{
    return isfinite(value) ? value : 0;
}

static double measure_features(const PtDataset *train, Feature *features)
{
    double total = 0;
    for (size_t r = 0; r < train->n_rows; r++) {
        PtRow row = pt_dataset_row(train, r);
        double weight = train->weights[r];
        total += weight;
        for (uint32_t i = 0; weight > 0 && i < row.count; i++) {
            Feature *feature = &features[pt_row_column(row, i)];
            double value = usable(row.values[i]);
            feature->sum += weight * value;
            feature->squares += weight * value * value;
            feature->count += value != 0;
        }
    }
    return total;
}

static void copy_rows(PtDesign *design, const PtDataset *train, const Feature *features)
{
    g_autofree float *values = g_new0(float, design->rows->n_features + 1);
    g_autofree uint32_t *columns = g_new(uint32_t, design->rows->n_features + 1);
    for (size_t r = 0; r < train->n_rows; r++) {
        if (train->weights[r] == 0)
            continue;
        PtRow row = pt_dataset_row(train, r), copy = {values, row.columns ? columns : NULL, 0};
        for (uint32_t i = 0; i < row.count; i++) {
            uint32_t column = features[pt_row_column(row, i)].column;
            if (column-- == 0)
                continue;
            columns[copy.count] = column;
            values[copy.count++] = (float)((usable(row.values[i]) - design->means[column]) * design->scales[column]);
        }
        if (!row.columns)
            copy.count = design->rows->n_features;
        pt_dataset_add(design->rows, copy, train->labels[r], train->weights[r]);
    }
}

PtDesign *pt_design_new(const PtDataset *train, uint32_t min_count, double curvature, double l2)
{
    g_autofree Feature *features = g_new0(Feature, train->n_features + 1);
    PtDesign *design = g_new0(PtDesign, 1);
    design->n_original = train->n_features;
    design->total_weight = measure_features(train, features);
    design->features = g_new0(uint32_t, train->n_features + LANES);
    design->means = g_new0(double, train->n_features + LANES);
    design->scales = g_new0(double, train->n_features + LANES);

    bool sparse = pt_dataset_is_sparse(train);
    uint32_t count = 0;
    for (uint32_t f = 0; f < train->n_features; f++) {
        double mean = sparse ? 0 : features[f].sum / design->total_weight;
        double spread = features[f].squares - mean * features[f].sum;
        if (features[f].count < min_count || spread <= 1e-14 * features[f].squares)
            continue;
        design->features[count] = f;
        design->means[count] = mean;
        design->scales[count] = 1 / sqrt(curvature * spread + l2);
        features[f].column = ++count;
    }
    design->rows = sparse ? pt_dataset_new_sparse(count) : pt_dataset_new_dense((count + LANES - 1) / LANES * LANES);
    copy_rows(design, train, features);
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

PT_VECTORIZED static void accumulate_dense(const float *values, size_t count, size_t width, const double *scales,
                                           double *restrict sums)
{
    for (size_t i = 0; i < width; i += LANES) {
        double lanes[LANES] = {0};
        for (size_t row = 0; row < count; row++)
            for (size_t lane = 0; lane < LANES; lane++)
                lanes[lane] += scales[row] * values[row * width + i + lane];
        for (size_t lane = 0; lane < LANES; lane++)
            sums[i + lane] += lanes[lane];
    }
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
