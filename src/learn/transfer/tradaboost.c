/* TrAdaBoost (Dai et al., ICML 2007). Each of N trees gives h(x), its leaf's weighted share of class 1. With e its
 * weighted mean of |h - y| on the target, a target row's weight is then multiplied by ((1 - e) / e)^|h - y|, and a
 * source row's divided by (1 + sqrt(2 ln(n_S) / N))^|h - y|. The later half of the trees vote, each by ln((1 - e) / e).
 *
 * The paper asks that e stay below 1/2; here a tree that misses that changes no target weight and has almost no vote.
 * The boosting learner grows the trees: under a squared loss about 0, a leaf's value is its share of class 1. Its
 * learning rate scales both exponents. The paper's is 1, under which noisy labels wipe out the source within a few
 * rounds, before the trees that vote are grown. */
#include "learn/ensemble.h"
#include "learn/transfer/transfer.h"

#define MIN_ERROR 1e-6
#define MAX_ERROR 0.499

typedef struct {
    PtDataset *rows;
    size_t n_source;
    double rate, source_step; /* the logarithm of what a wholly wrong source row loses */
    double *votes;            /* per tree */
    uint32_t round;
} TrAdaBoost;

static void squared_loss(G_GNUC_UNUSED const float *scores, float *gradients, float *hessians, size_t count, void *data)
{
    const TrAdaBoost *boost = data;
    for (size_t row = 0; row < count; row++) {
        gradients[row] = -(float)boost->rows->labels[row];
        hessians[row] = 1;
    }
}

static double miss_of(const TrAdaBoost *boost, const PtNode *leaf, uint32_t label)
{
    return fabs(CLAMP(leaf->value / boost->rate, 0, 1) - label);
}

/* Multiplies the weights of rows `first` to `end` - 1 by exp(step * miss), and returns their new total. */
static double scale_weights(const TrAdaBoost *boost, const PtTree *tree, const uint32_t *leaves, size_t first,
                            size_t end, double step)
{
    g_autofree float *factors = g_new(float, 2 * (size_t)tree->n_nodes);
    for (uint32_t i = 0; i < 2 * tree->n_nodes; i++)
        factors[i] = (float)exp(boost->rate * step * miss_of(boost, &tree->nodes[i / 2], i % 2));
    double total = 0;
    for (size_t row = first; row < end; row++)
        total += boost->rows->weights[row] *= factors[2 * leaves[row] + boost->rows->labels[row]];
    return total;
}

static void reweigh(const PtTree *tree, const uint32_t *leaves, void *data)
{
    TrAdaBoost *boost = data;
    PtDataset *rows = boost->rows;
    double missed = 0, weight = 0;
    for (size_t row = boost->n_source; row < rows->n_rows; row++) {
        missed += rows->weights[row] * miss_of(boost, &tree->nodes[leaves[row]], rows->labels[row]);
        weight += rows->weights[row];
    }
    double error = CLAMP(missed / weight, MIN_ERROR, MAX_ERROR), vote = log((1 - error) / error);
    boost->votes[boost->round++] = vote;
    double total = scale_weights(boost, tree, leaves, 0, boost->n_source, -boost->source_step);
    total += scale_weights(boost, tree, leaves, boost->n_source, rows->n_rows, vote);
    /* The floor keeps long runs clear of denormal numbers and of a target without weight. */
    float to_mean_1 = (float)((double)rows->n_rows / total);
    for (size_t row = 0; row < rows->n_rows; row++)
        rows->weights[row] = MAX(rows->weights[row] * to_mean_1, 1e-20F);
}

/* Makes the mean of the trees' values the weighted vote of the later half. */
static void keep_voters(PtEnsemble *ensemble, const TrAdaBoost *boost)
{
    uint32_t first = (ensemble->n_trees - 1) / 2, count = ensemble->n_trees - first;
    double total = 0;
    for (uint32_t i = first; i < ensemble->n_trees; i++)
        total += boost->votes[i];
    for (uint32_t i = 0; i < count; i++) {
        PtTree voter = ensemble->trees[first + i];
        for (uint32_t node = 0; node < voter.n_nodes; node++)
            voter.nodes[node].value *= (float)(boost->votes[first + i] * count / total / boost->rate);
        ensemble->trees[first + i] = ensemble->trees[i];
        ensemble->trees[i] = voter;
    }
    pt_ensemble_truncate(ensemble, count);
    ensemble->boosted = false;
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    PtParams params = pt_params_defaults(task->learner->params);
    if (!pt_params_parse(&params, task->options.params, error))
        return NULL;
    double n_rounds = pt_params_get(&params, "trees");
    g_autoptr(PtDataset) rows = pt_dataset_subset(task->both, NULL, task->both->n_rows);
    g_autofree double *votes = g_new(double, (size_t)n_rounds);
    TrAdaBoost boost = {
        .rows = rows,
        .n_source = task->source->n_rows,
        .rate = pt_params_get(&params, "learning_rate"),
        .source_step = log1p(sqrt(2 * log((double)task->source->n_rows) / n_rounds)),
        .votes = votes,
    };
    PtFitOptions options = task->options;
    options.gradients = squared_loss;
    options.reweigh = reweigh;
    options.gradients_data = options.reweigh_data = &boost;
    PtClassifier *model = pt_classifier_fit(task->learner, rows, &options, error);
    if (model)
        keep_voters(model->states[0], &boost);
    return model;
}

const PtTransfer pt_transfer_tradaboost = {"tradaboost", "AdaBoost in which source rows that mislead lose weight",
                                           .learner = &pt_learner_boosting,
                                           .learner_params = "trees=10 learning_rate=0.05 l2=0", .fit = fit};
