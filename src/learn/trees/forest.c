/* Breiman's random forest (2001), one tree per thread at a time. The decision tree is a forest of one that samples
 * nothing, with hierarchical shrinkage (Agarwal et al., 2022) in place of the forest's averaging. */
#include "learn/trees/grower.h"
#include "learn/trees/settings.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    const PtDataset *train;
    const PtFitOptions *options;
    const PtBins *bins;
    PtGrowRules rules;
    size_t draws;       /* rows drawn for each tree; 0 to take all as they are */
    PtGrower **growers; /* per worker */
    PtEnsemble *ensemble;
    atomic_uint n_grown;
} Forest;

static float *draw_rows(const Forest *forest, PtRandom *random)
{
    const PtDataset *train = forest->train;
    float *weights = g_new0(float, train->n_rows);
    /* Drawing goes on until some row has weight. */
    bool weighty = false;
    for (size_t i = 0; i < forest->draws || !weighty; i++) {
        uint32_t row = pt_random_below(random, (uint32_t)train->n_rows);
        weights[row]++;
        weighty = weighty || train->weights[row] > 0;
    }
    for (size_t row = 0; row < train->n_rows; row++)
        weights[row] *= train->weights[row];
    return weights;
}

static void grow_tree(size_t index, unsigned worker, void *data)
{
    Forest *forest = data;
    if (!forest->growers[worker])
        forest->growers[worker] = pt_grower_new(forest->bins, &forest->rules, NULL);
    PtRandom random = pt_random(forest->options->seed, index);
    g_autofree float *drawn = forest->draws ? draw_rows(forest, &random) : NULL;
    forest->ensemble->trees[index] = pt_grow_from_classes(forest->growers[worker], forest->train->labels,
                                                          drawn ? drawn : forest->train->weights, &random);
    double fraction = (double)++forest->n_grown / forest->ensemble->n_trees;
    if (worker == 0)
        pt_fit_report(forest->options, fraction);
}

PtGrowRules pt_forest_rules(const PtParams *params, const PtBins *bins)
{
    double share = pt_params_find(params->specs, "feature_share") < 0 ? 1 : pt_params_get(params, "feature_share");
    double split_columns = share > 0 ? share * bins->n_columns : sqrt(bins->n_columns);
    return (PtGrowRules){
        .max_depth = (uint32_t)pt_params_get(params, "depth"),
        .min_leaf = (uint32_t)pt_params_get(params, "min_leaf"),
        .split_columns = (uint32_t)MAX(split_columns, 1),
    };
}

static PtEnsemble *grow_forest(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                               uint32_t n_trees, double row_share)
{
    g_autoptr(PtPool) pool = pt_pool_new(options->threads);
    g_autoptr(PtBins) bins = pt_bins_for_params(train, params, pool);
    g_autofree PtGrower **growers = g_new0(PtGrower *, pt_pool_threads(pool));
    Forest forest = {
        .train = train,
        .options = options,
        .bins = bins,
        .rules = pt_forest_rules(params, bins),
        .draws = (size_t)ceil(row_share * (double)train->n_rows),
        .growers = growers,
        .ensemble = pt_ensemble_new(false, 0),
    };
    forest.rules.monotone = options->monotone;
    for (uint32_t i = 0; i < n_trees; i++)
        pt_ensemble_add(forest.ensemble, (PtTree){0});
    pt_pool_run(pool, n_trees, grow_tree, &forest);
    for (unsigned worker = 0; worker < pt_pool_threads(pool); worker++)
        pt_grower_free(growers[worker]);
    return forest.ensemble;
}

static void *fit_forest(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                        G_GNUC_UNUSED GError **error)
{
    return grow_forest(train, params, options, (uint32_t)pt_params_get(params, "trees"),
                       pt_params_get(params, "row_share"));
}

/* Damps each step from a node's value to its child's, the more so the fewer rows the node has. No split changes. */
static void shrink(PtTree *tree, double shrinkage)
{
    /* A tiny table must still be able to predict its rarer class. */
    shrinkage = fmin(shrinkage, tree->nodes[0].weight / 20.0);
    g_autofree double *shifts = g_new0(double, tree->n_nodes);
    for (uint32_t i = 0; i < tree->n_nodes; i++) {
        PtNode *node = &tree->nodes[i];
        const uint32_t children[] = {node->left, node->right};
        for (int side = 0; node->left && side < 2; side++) {
            double step = tree->nodes[children[side]].value - node->value;
            shifts[children[side]] = shifts[i] - step * shrinkage / (shrinkage + node->weight);
        }
        node->value = (float)CLAMP(node->value + shifts[i], 0, 1);
    }
}

static void *fit_tree(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                      G_GNUC_UNUSED GError **error)
{
    PtEnsemble *ensemble = grow_forest(train, params, options, 1, 0);
    /* Unequal damping could turn a monotone feature around. */
    if (pt_params_get(params, "shrinkage") > 0 && !options->monotone)
        shrink(ensemble->trees, pt_params_get(params, "shrinkage"));
    return ensemble;
}

static const PtParamSpec forest_params[] = {
    {"trees", "number of trees", 100, 1, 1e5, 50, 500, .integer = true, .logarithmic = true, .costly = true},
    {"depth", "most splits on a path; 0 for no limit", 0, 0, 1e6, .integer = true},
    {"min_leaf", "fewest rows in a leaf", 1, 1, 1e9, 1, 50, .integer = true, .logarithmic = true},
    {"feature_share", "share of the features that each split tries; 0 for the square root of their number", 0, 0, 1,
     0.05, 0.7, .logarithmic = true, .costly = true},
    {"row_share", "rows drawn for each tree, with replacement, as a share of all; 0 to take each once", 1, 0, 1, 0.3, 1,
     .integer = false},
    PT_BINS_PARAM,
    {0},
};

static const PtParamSpec tree_params[] = {
    {"depth", "most splits on a path; 0 for no limit", 0, 0, 1e6, 2, 16, .integer = true},
    {"min_leaf", "fewest rows in a leaf", 1, 1, 1e9, 1, 200, .integer = true, .logarithmic = true},
    {"shrinkage", "rows at which a split counts half; 0 to give each leaf its own share", 50, 0, 1e9, .integer = false},
    PT_BINS_PARAM,
    {0},
};

const PtLearner pt_learner_forest = {"forest", "random forest", forest_params, .fit = fit_forest, PT_ENSEMBLE_MODEL};
const PtLearner pt_learner_tree = {"tree", "decision tree", tree_params, .fit = fit_tree, PT_ENSEMBLE_MODEL};
