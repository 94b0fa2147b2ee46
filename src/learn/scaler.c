#include "learn/scaler.h"

#include <math.h>

struct PtScaler {
    uint32_t n_features;
    bool sparse;
    float *centres, *scales; /* value = (original - centre) * scale */
};

static PtScaler *scaler_new(uint32_t n_features, bool sparse)
{
    PtScaler *scaler = g_new(PtScaler, 1);
    *scaler = (PtScaler){n_features, sparse, g_new0(float, n_features + 1), g_new(float, n_features + 1)};
    for (uint32_t feature = 0; feature < n_features; feature++)
        scaler->scales[feature] = 1;
    return scaler;
}

void pt_scaler_free(PtScaler *scaler)
{
    if (!scaler)
        return;
    g_free(scaler->centres);
    g_free(scaler->scales);
    g_free(scaler);
}

typedef struct {
    double count, sum, squares;
} Moments;

/* Sums each feature's known values, taken about its centre. */
static Moments *measure(const PtScaler *scaler, const PtDataset *train)
{
    Moments *moments = g_new0(Moments, train->n_features + 1);
    for (size_t r = 0; r < train->n_rows; r++) {
        PtRow row = pt_dataset_row(train, r);
        for (uint32_t i = 0; train->weights[r] > 0 && i < row.count; i++) {
            if (!isfinite(row.values[i]))
                continue;
            uint32_t feature = pt_row_column(row, i);
            double value = (double)row.values[i] - scaler->centres[feature];
            moments[feature].count++;
            moments[feature].sum += value;
            moments[feature].squares += value * value;
        }
    }
    return moments;
}

PtScaler *pt_scaler_fit(const PtDataset *train)
{
    PtScaler *scaler = scaler_new(train->n_features, pt_dataset_is_sparse(train));
    if (!scaler->sparse) {
        g_autofree Moments *raw = measure(scaler, train);
        for (uint32_t feature = 0; feature < train->n_features; feature++)
            scaler->centres[feature] = (float)(raw[feature].sum / MAX(raw[feature].count, 1));
    }
    g_autofree Moments *moments = measure(scaler, train);
    for (uint32_t feature = 0; feature < train->n_features; feature++) {
        if (moments[feature].count == 0)
            continue;
        double size = sqrt(moments[feature].squares / moments[feature].count);
        if (size > (scaler->sparse ? 1 : 1e-30))
            scaler->scales[feature] = (float)(1 / size);
    }
    return scaler;
}

static PtDataset *rows_new(const PtScaler *scaler)
{
    return scaler->sparse ? pt_dataset_new_sparse(scaler->n_features) : pt_dataset_new_dense(scaler->n_features);
}

static float scaled_value(const PtScaler *scaler, uint32_t feature, float value)
{
    double scaled = isfinite(value) ? ((double)value - scaler->centres[feature]) * scaler->scales[feature] : 0;
    return (float)CLAMP(scaled, -PT_SCALED_LIMIT, PT_SCALED_LIMIT);
}

/* `values` has room for the row or, with a dense scaler, for every feature. */
static PtRow scale_row(const PtScaler *scaler, PtRow row, float *values)
{
    if (row.columns && !scaler->sparse) {
        for (uint32_t feature = 0; feature < scaler->n_features; feature++)
            values[feature] = scaled_value(scaler, feature, pt_row_value(row, feature));
        return pt_row_dense(values, scaler->n_features);
    }
    for (uint32_t i = 0; i < row.count; i++)
        values[i] = scaled_value(scaler, pt_row_column(row, i), row.values[i]);
    return (PtRow){values, row.columns, row.count};
}

PtDataset *pt_scaler_apply(const PtScaler *scaler, const PtDataset *data)
{
    PtDataset *scaled = rows_new(scaler);
    pt_dataset_reserve(scaled, data->n_rows);
    g_autofree float *values = g_new(float, scaler->n_features + 1);
    for (size_t r = 0; r < data->n_rows; r++)
        pt_dataset_add(scaled, scale_row(scaler, pt_dataset_row(data, r), values), data->labels[r], data->weights[r]);
    scaled->n_classes = data->n_classes;
    return scaled;
}

PtDataset *pt_scaler_apply_row(const PtScaler *scaler, PtRow row)
{
    PtDataset *scaled = rows_new(scaler);
    g_autofree float *values = g_new(float, (scaler->sparse ? row.count : scaler->n_features) + 1);
    pt_dataset_add(scaled, scale_row(scaler, row, values), 0, 1);
    return scaled;
}

static bool changes_feature(const PtScaler *scaler, uint32_t feature)
{
    return scaler->centres[feature] != 0 || scaler->scales[feature] != 1;
}

static void save_rows(const PtDataset *data, GByteArray *out)
{
    pt_put_varint(out, data->n_rows);
    for (size_t r = 0; r < data->n_rows; r++) {
        PtRow row = pt_dataset_row(data, r);
        pt_put_varint(out, data->labels[r]);
        pt_put_f32(out, data->weights[r]);
        pt_put_varint(out, row.count);
        for (uint32_t i = 0; i < row.count; i++) {
            if (row.columns)
                pt_put_varint(out, row.columns[i] - (i ? row.columns[i - 1] + 1 : 0));
            pt_put_f32(out, row.values[i]);
        }
    }
}

void pt_scaler_save(const PtScaler *scaler, const PtDataset *scaled, GByteArray *out)
{
    uint32_t count = 0;
    for (uint32_t feature = 0; feature < scaler->n_features; feature++)
        count += changes_feature(scaler, feature);
    pt_put_varint(out, scaler->sparse);
    pt_put_varint(out, count);
    for (uint32_t feature = 0; feature < scaler->n_features; feature++) {
        if (!changes_feature(scaler, feature))
            continue;
        pt_put_varint(out, feature);
        pt_put_f32(out, scaler->centres[feature]);
        pt_put_f32(out, scaler->scales[feature]);
    }
    save_rows(scaled, out);
}

static bool load_rows(PtReader *in, PtDataset *data)
{
    bool sparse = pt_dataset_is_sparse(data);
    g_autofree float *values = g_new(float, data->n_features + 1);
    g_autofree uint32_t *columns = g_new(uint32_t, data->n_features + 1);
    for (size_t left = pt_get_count(in, 6); left > 0; left--) {
        uint32_t label = (uint32_t)pt_get_index(in, data->n_classes);
        float weight = pt_get_f32(in);
        PtRow row = {values, sparse ? columns : NULL, (uint32_t)pt_get_index(in, data->n_features + 1)};
        bool sound = weight > 0 && isfinite(weight) && (sparse || row.count == data->n_features);
        for (uint32_t i = 0, next = 0; i < row.count && !in->failed; i++) {
            next += sparse ? (uint32_t)pt_get_index(in, data->n_features - next) : 0;
            columns[i] = next++;
            values[i] = pt_get_f32(in);
            sound = sound && fabsf(values[i]) <= PT_SCALED_LIMIT;
        }
        if (!sound || in->failed)
            return false;
        pt_dataset_add(data, row, label, weight);
    }
    return !in->failed;
}

PtScaler *pt_scaler_load(PtReader *in, uint32_t n_features, uint32_t n_classes, PtDataset **scaled)
{
    g_autoptr(PtScaler) scaler = scaler_new(n_features, pt_get_index(in, 2));
    for (size_t left = pt_get_count(in, 9); left > 0; left--) {
        uint32_t feature = (uint32_t)pt_get_index(in, n_features);
        scaler->centres[feature] = pt_get_f32(in);
        scaler->scales[feature] = pt_get_f32(in);
        if (!isfinite(scaler->centres[feature]) || !isfinite(scaler->scales[feature]))
            return NULL;
    }
    g_autoptr(PtDataset) rows = rows_new(scaler);
    rows->n_classes = n_classes;
    if (!load_rows(in, rows))
        return NULL;
    *scaled = g_steal_pointer(&rows);
    return g_steal_pointer(&scaler);
}
