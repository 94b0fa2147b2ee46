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
    g_autofree float *values = g_new(float, design->rows->n_features + 1);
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
        pt_dataset_add(design->rows, copy, train->labels[r], train->weights[r]);
    }
}

PtDesign *pt_design_new(const PtDataset *train, uint32_t min_count, double curvature, double l2)
{
    g_autofree Feature *features = g_new0(Feature, train->n_features + 1);
    PtDesign *design = g_new0(PtDesign, 1);
    design->n_original = train->n_features;
    design->total_weight = measure_features(train, features);
    design->features = g_new(uint32_t, train->n_features + 1);
    design->means = g_new(double, train->n_features + 1);
    design->scales = g_new(double, train->n_features + 1);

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
    design->rows = sparse ? pt_dataset_new_sparse(count) : pt_dataset_new_dense(count);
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

PT_VECTORIZED static double dense_dot(const float *values, const double *weights, size_t count)
{
    double lanes[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += values[i + lane] * weights[i + lane];
    for (; i < count; i++)
        sum += values[i] * weights[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

double pt_design_dot(PtRow row, const double *weights)
{
    if (!row.columns)
        return dense_dot(row.values, weights, row.count);
    double sum = 0;
    for (size_t i = 0; i < row.count; i++)
        sum += row.values[i] * weights[row.columns[i]];
    return sum;
}

PT_VECTORIZED static void dense_add(const float *values, double scale, double *weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        weights[i] += scale * values[i];
}

void pt_design_add(PtRow row, double scale, double *weights)
{
    if (!row.columns) {
        dense_add(row.values, scale, weights, row.count);
        return;
    }
    for (size_t i = 0; i < row.count; i++)
        weights[row.columns[i]] += scale * row.values[i];
}

PtLinear *pt_design_model(const PtDesign *design, const double *weights, double bias)
{
    PtLinear *linear = pt_linear_new(design->n_original);
    for (uint32_t column = 0; column < design->rows->n_features; column++) {
        float weight = (float)CLAMP(weights[column] * design->scales[column], -1e38, 1e38);
        linear->weights[design->features[column]] = weight;
        bias -= weight * design->means[column];
    }
    linear->bias = (float)bias;
    return linear;
}
