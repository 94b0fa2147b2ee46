/* Gradient boosting with Newton steps (Friedman, 2001; Chen and Guestrin, 2016) on the logistic loss. */
#include "learn/metrics.h"
#include "learn/simd.h"
#include "learn/trees/grower.h"
#include "learn/trees/settings.h"

enum {
    BLOCK_ROWS = 1 << 14
};

typedef struct {
    const PtDataset *train;
    const PtFitOptions *options;
    double row_share;
    uint64_t round_seed;
    float *scores, *gradients, *hessians;
} Round;

PT_VECTORIZED static void logistic_gradients(const float *scores, const uint32_t *labels, size_t count,
                                             float *restrict gradients, float *restrict hessians)
{
    for (size_t i = 0; i < count; i++) {
        float tail = (float)pt_decay(fabsf(scores[i])), likely = 1 / (1 + tail), unlikely = tail * likely;
        float miss = (scores[i] > 0) == (labels[i] != 0) ? unlikely : likely;
        gradients[i] = labels[i] ? -miss : miss;
        hessians[i] = likely * unlikely;
    }
}

PT_VECTORIZED static void weigh(float *restrict values, const float *restrict weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= weights[i];
}

static void prepare_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Round *round = data;
    size_t first = block * BLOCK_ROWS, count = MIN(BLOCK_ROWS, round->train->n_rows - first);
    float *gradients = round->gradients + first, *hessians = round->hessians + first;
    if (!round->options->gradients)
        logistic_gradients(round->scores + first, round->train->labels + first, count, gradients, hessians);
    weigh(gradients, round->train->weights + first, count);
    weigh(hessians, round->train->weights + first, count);
    PtRandom random = pt_random(round->round_seed, block);
    for (size_t i = 0; round->row_share < 1 && i < count; i++) {
        float drawn = (float)(pt_random_uniform(&random) < round->row_share);
        gradients[i] *= drawn;
        hessians[i] *= drawn;
    }
}

static float *starting_scores(const PtDataset *data, const float *margins, float base)
{
    float *scores = g_new(float, data->n_rows + 1);
    for (size_t row = 0; row < data->n_rows; row++)
        scores[row] = margins ? margins[row] : base;
    return scores;
}

static float base_score(const PtDataset *train, const PtFitOptions *options)
{
    if (options->initial_margins || options->gradients)
        return 0;
    double weights[2], floor = 1e-9 * pt_dataset_class_weights(train, weights);
    return (float)log(MAX(weights[1], floor) / MAX(weights[0], floor));
}

typedef struct {
    const PtDataset *data; /* NULL when there is no early stopping */
    float *scores, *scratch;
    double best_loss;
    uint32_t best_trees;
} Validation;

static void validate(Validation *validation, const PtEnsemble *ensemble)
{
    const PtDataset *data = validation->data;
    PtEnsemble newest = {.boosted = true, .trees = &ensemble->trees[ensemble->n_trees - 1], .n_trees = 1};
    pt_ensemble_score_batch(&newest, data, 1, validation->scratch);
    for (size_t row = 0; row < data->n_rows; row++) {
        validation->scores[row] += validation->scratch[row];
        validation->scratch[row] = pt_sigmoid(validation->scores[row]);
    }
    double loss = pt_log_loss((PtScored){validation->scratch, data->labels, data->weights, data->n_rows});
    if (loss < validation->best_loss) {
        validation->best_loss = loss;
        validation->best_trees = ensemble->n_trees;
    }
}

static PtGrowRules rules_of(const PtParams *params, const PtFitOptions *options)
{
    return (PtGrowRules){
        .max_leaves = (uint32_t)pt_params_get(params, "leaves"),
        .max_depth = (uint32_t)pt_params_get(params, "depth"),
        .min_leaf = (uint32_t)pt_params_get(params, "min_leaf"),
        .min_hessian = pt_params_get(params, "min_hessian"),
        .l2 = pt_params_get(params, "l2"),
        .min_gain = pt_params_get(params, "min_gain"),
        .max_value = pt_params_get(params, "max_step"),
        .tree_share = pt_params_get(params, "feature_share"),
        .random_cuts = pt_params_get(params, "random_cuts") > 0,
        .monotone = options->monotone,
    };
}

static void boost(PtEnsemble *ensemble, Round *round, Validation *validation, const PtParams *params)
{
    const PtFitOptions *options = round->options;
    size_t n_rows = round->train->n_rows;
    g_autoptr(PtPool) pool = pt_pool_new(options->threads);
    g_autoptr(PtBins) bins = pt_bins_for_params(round->train, params, pool);
    PtGrowRules rules = rules_of(params, options);
    g_autoptr(PtGrower) grower = pt_grower_new(bins, &rules, pool);

    uint32_t n_trees = (uint32_t)pt_params_get(params, "trees"), patience = (uint32_t)pt_params_get(params, "patience");
    float rate = (float)pt_params_get(params, "learning_rate");
    g_autofree uint32_t *leaves = options->reweigh ? g_new(uint32_t, n_rows) : NULL;
    while (ensemble->n_trees < n_trees &&
           (!validation->data || ensemble->n_trees < validation->best_trees + patience)) {
        PtRandom random = pt_random(options->seed, ensemble->n_trees);
        round->round_seed = pt_random_next(&random);
        if (options->gradients)
            options->gradients(round->scores, round->gradients, round->hessians, n_rows, options->gradients_data);
        pt_pool_run(pool, pt_block_count(n_rows, BLOCK_ROWS), prepare_block, round);

        PtTree tree = pt_grow_from_gradients(grower, round->gradients, round->hessians, &random);
        for (uint32_t node = 0; node < tree.n_nodes; node++)
            tree.nodes[node].value *= rate;
        pt_grower_add_leaves(grower, &tree, round->scores);
        if (options->reweigh) {
            pt_grower_find_leaves(grower, &tree, leaves);
            options->reweigh(&tree, leaves, options->reweigh_data);
        }
        pt_ensemble_add(ensemble, tree);
        if (validation->data)
            validate(validation, ensemble);
        pt_fit_report(options, (double)ensemble->n_trees / n_trees);
    }
}

static void *fit(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                 G_GNUC_UNUSED GError **error)
{
    PtEnsemble *ensemble = pt_ensemble_new(true, base_score(train, options));
    g_autofree float *scores = starting_scores(train, options->initial_margins, ensemble->base);
    g_autofree float *gradients = g_new(float, train->n_rows);
    g_autofree float *hessians = g_new(float, train->n_rows);
    Round round = {train, options, pt_params_get(params, "row_share"), 0, scores, gradients, hessians};

    Validation validation = {.best_loss = INFINITY};
    if (options->validation && options->validation->n_rows > 0 && !options->gradients) {
        validation.data = options->validation;
        validation.scores = starting_scores(validation.data, NULL, ensemble->base);
        validation.scratch = g_new(float, validation.data->n_rows);
    }
    boost(ensemble, &round, &validation, params);
    if (validation.data)
        pt_ensemble_truncate(ensemble, validation.best_trees);
    g_free(validation.scores);
    g_free(validation.scratch);
    return ensemble;
}

static const PtParamSpec boosting_params[] = {
    {"trees", "number of trees, or the most when stopping early", 100, 1, 1e5, 30, 1000, .integer = true,
     .logarithmic = true, .costly = true},
    {"learning_rate", "share of each tree's step that is taken", 0.1, 1e-6, 1, 0.01, 0.3, .logarithmic = true},
    {"leaves", "most leaves in a tree; 0 for no limit", 31, 0, 4096, 3, 127, .integer = true, .logarithmic = true,
     .costly = true},
    {"depth", "most splits on a path; 0 for no limit", 0, 0, 1e6, .integer = true},
    {"min_leaf", "fewest rows in a leaf", 20, 1, 1e9, 5, 200, .integer = true, .logarithmic = true},
    {"min_hessian", "least summed hessian in a leaf", 1e-3, 1e-12, 1e12, .integer = false},
    {"l2", "penalty on squared leaf values", 1, 0, 1e12, 0.01, 100, .logarithmic = true},
    {"min_gain", "least gain that a split must bring", 0, 0, 1e12, .integer = false},
    {"max_step", "largest leaf value, before the learning rate; 0 for no limit", 0, 0, 1e6, .integer = false},
    {"row_share", "share of the rows that each tree learns from", 1, 1e-6, 1, 0.5, 1, .integer = false},
    {"feature_share", "share of the features that each tree may use", 1, 1e-6, 1, 0.3, 1, .integer = false},
    {"random_cuts", "1 to try one random cut per feature, which gives a smoother model", 0, 0, 1, .integer = true},
    {"patience", "trees without progress on the validation rows before stopping", 20, 1, 1e5, .integer = true},
    PT_BINS_PARAM,
    {0},
};

const PtLearner pt_learner_boosting = {"boosting", "gradient-boosted trees", boosting_params, .fit = fit,
                                       PT_ENSEMBLE_MODEL};
