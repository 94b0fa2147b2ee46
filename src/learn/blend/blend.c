#include "learn/blend/blend.h"

#include "base/parallel.h"

enum {
    BLOCK_ROWS = 2048
};

void pt_blend_free(PtBlend *blend)
{
    if (!blend)
        return;
    pt_views_free(blend->views);
    pt_linear_free(blend->linear);
    pt_ensemble_free(blend->trees);
    g_free(blend);
}

static void destroy(void *state)
{
    pt_blend_free(state);
}

static float probability_of(const PtBlend *blend, PtRow row, float tree_score)
{
    float margin = blend->tree_share < 1 ? pt_views_linear_margin(blend->views, blend->linear, row, 0, NULL) : 0;
    return pt_sigmoid(blend->tree_share * tree_score + (1 - blend->tree_share) * margin);
}

static void predict(const void *state, PtRow row, float *outputs)
{
    const PtBlend *blend = state;
    float values[PT_MAX_TREE_COLUMNS];
    pt_views_tree_row(blend->views, row, values);
    *outputs = probability_of(blend, row,
                              pt_ensemble_score(blend->trees, pt_row_dense(values, pt_views_tree_width(blend->views))));
}

typedef struct {
    const PtBlend *blend;
    const PtDataset *data;
    float *outputs;
} Batch;

static void predict_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Batch *batch = data;
    for (size_t r = block * BLOCK_ROWS; r < MIN((block + 1) * BLOCK_ROWS, batch->data->n_rows); r++)
        batch->outputs[r] = probability_of(batch->blend, pt_dataset_row(batch->data, r), batch->outputs[r]);
}

static void predict_batch(const void *state, const PtDataset *data, unsigned threads, float *outputs)
{
    Batch batch = {state, data, outputs};
    g_autoptr(PtDataset) view = pt_views_for_trees(batch.blend->views, data, threads);
    pt_ensemble_score_batch(batch.blend->trees, view, threads, outputs);
    pt_parallel_for(threads, pt_block_count(data->n_rows, BLOCK_ROWS), predict_block, &batch);
}

/* A contrast's part goes half to each of its measures. */
static float contributions(const void *state, PtRow row, uint32_t label, float *parts)
{
    const PtBlend *blend = state;
    uint32_t width = pt_views_tree_width(blend->views), sources[2];
    float values[PT_MAX_TREE_COLUMNS], tree_parts[PT_MAX_TREE_COLUMNS] = {0};
    pt_views_tree_row(blend->views, row, values);
    float start = pt_ensemble_contributions(blend->trees, pt_row_dense(values, width), label, tree_parts);
    for (uint32_t column = 0; column < width; column++) {
        pt_views_tree_sources(blend->views, column, sources);
        parts[sources[0]] += blend->tree_share * tree_parts[column] / 2;
        parts[sources[1]] += blend->tree_share * tree_parts[column] / 2;
    }
    float scale = label ? 1 - blend->tree_share : blend->tree_share - 1;
    pt_views_linear_margin(blend->views, blend->linear, row, scale, parts);
    return blend->tree_share * start + scale * blend->linear->bias;
}

static double sum_of(const double *values, size_t count)
{
    double sum = 1e-30;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

/* The trees' gains and the sizes of the linear weights, each scaled to its share of the blend. */
static void importances(const void *state, double *shares)
{
    const PtBlend *blend = state;
    const PtViews *views = blend->views;
    uint32_t width = pt_views_tree_width(views), sources[2];
    double gains[PT_MAX_TREE_COLUMNS] = {0};
    pt_ensemble_importances(blend->trees, gains);
    double scale = blend->tree_share / sum_of(gains, width);
    for (uint32_t column = 0; column < width; column++) {
        pt_views_tree_sources(views, column, sources);
        shares[sources[0]] += scale * gains[column] / 2;
        shares[sources[1]] += scale * gains[column] / 2;
    }
    g_autofree double *sizes = g_new0(double, blend->linear->n_features + 1);
    pt_linear_importances(blend->linear, sizes);
    scale = (1 - blend->tree_share) / sum_of(sizes, blend->linear->n_features);
    for (uint32_t feature = 0; feature < views->n_features; feature++)
        shares[feature] += scale * sizes[feature];
    for (uint32_t m = 0; m < views->measures->len; m++)
        shares[g_array_index(views->measures, PtMeasure, m).feature] += scale * sizes[views->n_features + m];
}

static void save(const void *state, GByteArray *out)
{
    const PtBlend *blend = state;
    pt_put_f32(out, blend->tree_share);
    pt_views_save(blend->views, out);
    pt_linear_save(blend->linear, out);
    pt_ensemble_save(blend->trees, out);
}

static void *load(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    g_autoptr(PtBlend) blend = g_new0(PtBlend, 1);
    blend->tree_share = pt_get_f32(in);
    blend->views = pt_views_load(in, n_features);
    if (in->failed || !(blend->tree_share >= 0 && blend->tree_share <= 1))
        return NULL;
    blend->linear = pt_linear_load(in, pt_views_linear_width(blend->views), n_classes);
    blend->trees = pt_ensemble_load(in, pt_views_tree_width(blend->views), n_classes);
    return blend->linear && blend->trees ? g_steal_pointer(&blend) : NULL;
}

static const PtParamSpec blend_params[] = {
    {"trees", "number of trees; 0 to choose on held-out rows", 0, 0, 1e5, .integer = true},
    {"leaves", "most leaves in a tree; 0 to choose by the number of rows", 0, 0, 4096, 4, 32, .integer = true,
     .logarithmic = true},
    {"l2", "penalty on the linear weights; 0 to choose on held-out rows", 0, 0, 1e12, .integer = false},
    {"tree_share", "the trees' share of the blend; -1 to choose on held-out rows", -1, -1, 1, .integer = false},
    {0},
};

const PtLearner pt_learner_blend = {
    .name = "blend",
    .summary = "boosted trees blended with logistic regression, tuned as it trains",
    .params = blend_params,
    .fit = pt_blend_fit,
    .predict = predict,
    .predict_batch = predict_batch,
    .contributions = contributions,
    .importances = importances,
    .save = save,
    .load = load,
    .free = destroy,
};
