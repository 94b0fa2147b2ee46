#include "learn/blend/views.h"

#include "base/parallel.h"

enum {
    BLOCK_ROWS = 1024
};

static const PtMeasure *measure_at(const PtViews *views, uint32_t index)
{
    return &g_array_index(views->measures, PtMeasure, index);
}

void pt_views_free(PtViews *views)
{
    if (!views)
        return;
    g_array_unref(views->measures);
    g_array_unref(views->contrasts);
    g_array_unref(views->tree_features);
    g_free(views);
}

float pt_measure_rank(const PtMeasure *measure, float value)
{
    if (isnan(value))
        return 0;
    uint32_t low = 0;
    for (uint32_t span = measure->n_knots; span > 1; span -= span / 2)
        low += measure->knots[low + span / 2] <= value ? span / 2 : 0;
    if (low + 1 == measure->n_knots || value <= measure->knots[low])
        return measure->ranks[low];
    double along = ((double)value - measure->knots[low]) / ((double)measure->knots[low + 1] - measure->knots[low]);
    return measure->ranks[low] + (float)along * (measure->ranks[low + 1] - measure->ranks[low]);
}

float pt_measure_logarithm(const PtMeasure *measure, float value)
{
    if (isnan(value))
        return 0;
    value = CLAMP(value, measure->knots[0], measure->knots[measure->n_knots - 1]);
    return (copysignf(logf(1 + fabsf(value)), value) - measure->log_mean) * measure->log_scale;
}

typedef void (*TermSink)(uint32_t column, uint32_t feature, float value, void *data);

/* Walks the measures and the row's other features together, in rising order of feature. */
static inline void linear_terms(const PtViews *views, PtRow row, TermSink sink, void *data)
{
    uint32_t i = 0;
    for (uint32_t m = 0; m <= views->measures->len; m++) {
        uint32_t feature = m < views->measures->len ? measure_at(views, m)->feature : UINT32_MAX;
        for (; i < row.count && pt_row_column(row, i) < feature; i++)
            if (!isnan(row.values[i]))
                sink(pt_row_column(row, i), pt_row_column(row, i), CLAMP(row.values[i], -1, 1), data);
        if (feature == UINT32_MAX)
            break;
        float value = i < row.count && pt_row_column(row, i) == feature ? row.values[i++] : 0;
        sink(feature, feature, pt_measure_logarithm(measure_at(views, m), value), data);
        sink(views->n_features + m, feature, pt_measure_rank(measure_at(views, m), value), data);
    }
}

typedef struct {
    const PtLinear *linear;
    float margin, scale, *parts;
} Margin;

static void add_term(uint32_t column, uint32_t feature, float value, void *data)
{
    Margin *sum = data;
    float term = sum->linear->weights[column] * value;
    sum->margin += term;
    if (sum->parts)
        sum->parts[feature] += sum->scale * term;
}

float pt_views_linear_margin(const PtViews *views, const PtLinear *linear, PtRow row, float scale, float *parts)
{
    Margin sum = {linear, linear->bias, scale, parts};
    linear_terms(views, row, add_term, &sum);
    return sum.margin;
}

/* The ranks are set aside, so that the columns come out in rising order. */
typedef struct {
    uint32_t n_features, count;
    uint32_t *columns;
    float *values, *ranks;
} LinearRow;

static void keep_term(uint32_t column, G_GNUC_UNUSED uint32_t feature, float value, void *data)
{
    LinearRow *row = data;
    if (column >= row->n_features) {
        row->ranks[column - row->n_features] = value;
    } else if (value != 0) {
        row->columns[row->count] = column;
        row->values[row->count++] = value;
    }
}

PtDataset *pt_views_for_linear(const PtViews *views, const PtDataset *data)
{
    uint32_t width = pt_views_linear_width(views);
    PtDataset *view = pt_dataset_is_sparse(data) ? pt_dataset_new_sparse(width) : pt_dataset_new_dense(width);
    g_autofree uint32_t *columns = g_new(uint32_t, width + 1);
    g_autofree float *values = g_new(float, width + 1);
    g_autofree float *ranks = g_new0(float, views->measures->len + 1);
    for (size_t r = 0; r < data->n_rows; r++) {
        LinearRow row = {views->n_features, 0, columns, values, ranks};
        linear_terms(views, pt_dataset_row(data, r), keep_term, &row);
        for (uint32_t m = 0; m < views->measures->len; m++) {
            columns[row.count] = views->n_features + m;
            values[row.count] = ranks[m];
            row.count += ranks[m] != 0;
        }
        pt_dataset_add(view, (PtRow){values, columns, row.count}, data->labels[r], data->weights[r]);
    }
    return view;
}

static float rank_in(const PtViews *views, uint32_t measure, PtRow row)
{
    float value = pt_row_value(row, measure_at(views, measure)->feature);
    return isnan(value) ? NAN : pt_measure_rank(measure_at(views, measure), value);
}

void pt_views_tree_row(const PtViews *views, PtRow row, float *values)
{
    for (uint32_t i = 0; i < views->tree_features->len; i++)
        *values++ = pt_row_value(row, g_array_index(views->tree_features, uint32_t, i));
    float ranks[PT_MAX_CONTRASTED];
    for (uint32_t m = 0; views->contrasts->len && m < MIN(views->measures->len, PT_MAX_CONTRASTED); m++)
        ranks[m] = rank_in(views, m, row);
    for (uint32_t i = 0; i < views->contrasts->len; i++) {
        PtContrast contrast = g_array_index(views->contrasts, PtContrast, i);
        *values++ = ranks[contrast.first] + (contrast.opposed ? ranks[contrast.second] : -ranks[contrast.second]);
    }
}

typedef struct {
    const PtViews *views;
    const PtDataset *data;
    float *values;
} TreeRows;

static void fill_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const TreeRows *rows = data;
    size_t width = pt_views_tree_width(rows->views);
    for (size_t r = block * BLOCK_ROWS; r < MIN((block + 1) * BLOCK_ROWS, rows->data->n_rows); r++)
        pt_views_tree_row(rows->views, pt_dataset_row(rows->data, r), rows->values + r * width);
}

PtDataset *pt_views_for_trees(const PtViews *views, const PtDataset *data, unsigned threads)
{
    uint32_t width = pt_views_tree_width(views);
    if (!pt_dataset_is_sparse(data) && width == data->n_features && views->contrasts->len == 0)
        return pt_dataset_subset(data, NULL, data->n_rows);
    TreeRows rows = {views, data, g_new(float, (data->n_rows * width) + 1)};
    pt_parallel_for(threads, pt_block_count(data->n_rows, BLOCK_ROWS), fill_block, &rows);
    PtDataset *view = pt_dataset_new_take(rows.values, data->n_rows, width);
    for (size_t r = 0; r < data->n_rows; r++) {
        view->labels[r] = data->labels[r];
        view->weights[r] = data->weights[r];
    }
    return view;
}

void pt_views_tree_sources(const PtViews *views, uint32_t column, uint32_t features[2])
{
    if (column < views->tree_features->len) {
        features[0] = features[1] = g_array_index(views->tree_features, uint32_t, column);
        return;
    }
    PtContrast contrast = g_array_index(views->contrasts, PtContrast, column - views->tree_features->len);
    features[0] = measure_at(views, contrast.first)->feature;
    features[1] = measure_at(views, contrast.second)->feature;
}

void pt_views_save(const PtViews *views, GByteArray *out)
{
    pt_put_varint(out, views->measures->len);
    for (uint32_t m = 0; m < views->measures->len; m++) {
        const PtMeasure *measure = measure_at(views, m);
        pt_put_varint(out, measure->feature);
        pt_put_f32(out, measure->log_mean);
        pt_put_f32(out, measure->log_scale);
        pt_put_varint(out, measure->n_knots - 1);
        for (uint32_t k = 0; k < measure->n_knots; k++) {
            pt_put_f32(out, measure->knots[k]);
            pt_put_f32(out, measure->ranks[k]);
        }
    }
    pt_put_varint(out, views->contrasts->len);
    for (uint32_t i = 0; i < views->contrasts->len; i++) {
        PtContrast contrast = g_array_index(views->contrasts, PtContrast, i);
        pt_put_varint(out, contrast.first);
        pt_put_varint(out, contrast.second);
        pt_put_varint(out, contrast.opposed);
    }
    pt_put_varint(out, views->tree_features->len);
    for (uint32_t i = 0; i < views->tree_features->len; i++)
        pt_put_varint(out, g_array_index(views->tree_features, uint32_t, i));
}

static void load_measure(PtViews *views, PtReader *in)
{
    PtMeasure measure = {.feature = (uint32_t)pt_get_index(in, views->n_features)};
    measure.log_mean = pt_get_f32(in);
    measure.log_scale = pt_get_f32(in);
    measure.n_knots = (uint32_t)pt_get_index(in, PT_MEASURE_KNOTS) + 1;
    for (uint32_t k = 0; k < measure.n_knots; k++) {
        measure.knots[k] = pt_get_f32(in);
        measure.ranks[k] = pt_get_f32(in);
    }
    if (views->measures->len && measure_at(views, views->measures->len - 1)->feature >= measure.feature)
        pt_reader_fail(in);
    g_array_append_val(views->measures, measure);
}

PtViews *pt_views_load(PtReader *in, uint32_t n_features)
{
    PtViews *views = pt_views_new_empty(n_features);
    for (size_t left = pt_get_count(in, 1); left > 0 && !in->failed; left--)
        load_measure(views, in);
    for (size_t left = pt_get_index(in, PT_MAX_CONTRASTS + 1); left > 0; left--) {
        PtContrast contrast = {.first = (uint32_t)pt_get_index(in, MIN(views->measures->len, PT_MAX_CONTRASTED))};
        contrast.second = (uint32_t)pt_get_index(in, contrast.first);
        contrast.opposed = pt_get_index(in, 2);
        g_array_append_val(views->contrasts, contrast);
    }
    for (size_t left = pt_get_index(in, PT_MAX_TREE_FEATURES + 1); left > 0; left--) {
        uint32_t feature = (uint32_t)pt_get_index(in, n_features);
        g_array_append_val(views->tree_features, feature);
    }
    return views;
}

PtViews *pt_views_new_empty(uint32_t n_features)
{
    PtViews *views = g_new0(PtViews, 1);
    views->n_features = n_features;
    views->measures = g_array_new(FALSE, FALSE, sizeof(PtMeasure));
    views->contrasts = g_array_new(FALSE, FALSE, sizeof(PtContrast));
    views->tree_features = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return views;
}
