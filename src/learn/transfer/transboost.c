/* TransBoost (Sun et al., AAAI 2022). Beside the model, two more are boosted on its trees' shapes: F_S with leaf values
 * from the source rows alone, and F_T from the target's. After each tree a source row weighs
 *
 *     (its leaf's share of the target / its share of the source) * P_T(y|x) / P_S(y|x) * min(1, n_T / n_S)^(i / N)
 *
 * Both margins start at 0, as in the authors' code. A row of weight w counts as w rows. */
#include "learn/simd.h"
#include "learn/transfer/transfer.h"

/* Without a penalty on leaf values a ratio can grow without end; no sound one comes near this. */
#define MAX_FACTOR 1e6

enum {
    SOURCE,
    TARGET,
    DOMAINS
};

typedef struct {
    double gradient, hessian, size;
} LeafSum;

typedef struct {
    PtDataset *rows;
    const float *given_weights;
    size_t starts[DOMAINS + 1];
    double sizes[DOMAINS];
    double rate, l2, n_rounds, round;
    /* Per row, signed so that it is the log-odds of the row's own label. F_S is never read on target rows. */
    float *margins[DOMAINS];
    float *chances[DOMAINS]; /* of the row's own label */
} TransBoost;

PT_VECTORIZED static void find_chances(const float *margins, size_t count, float *restrict chances)
{
    for (size_t i = 0; i < count; i++) {
        float tail = (float)pt_decay(fabsf(margins[i]));
        chances[i] = (margins[i] > 0 ? 1 : tail) / (1 + tail);
    }
}

static inline float sign_of(uint32_t label)
{
    return (float)(2 * (int)label - 1);
}

static LeafSum *sum_leaves(const TransBoost *boost, int domain, const uint32_t *leaves, uint32_t n_nodes)
{
    LeafSum *sums = g_new0(LeafSum, n_nodes);
    for (size_t row = boost->starts[domain]; row < boost->starts[domain + 1]; row++) {
        float chance = boost->chances[domain][row], miss = boost->rows->weights[row] * (1 - chance);
        LeafSum *sum = &sums[leaves[row]];
        sum->gradient += miss * sign_of(boost->rows->labels[row]);
        sum->hessian += miss * chance;
        sum->size += boost->given_weights[row];
    }
    return sums;
}

static void step_margins(const TransBoost *boost, int domain, LeafSum *const *sums, const uint32_t *leaves,
                         uint32_t n_nodes)
{
    g_autofree float *steps = g_new(float, n_nodes);
    for (uint32_t node = 0; node < n_nodes; node++) {
        const LeafSum *sum = &sums[sums[domain][node].size > 0 ? domain : !domain][node];
        steps[node] = (float)(boost->rate * sum->gradient / MAX(sum->hessian + boost->l2, 1e-12));
    }
    size_t count = boost->starts[domain + 1];
    for (size_t row = 0; row < count; row++)
        boost->margins[domain][row] += steps[leaves[row]] * sign_of(boost->rows->labels[row]);
    find_chances(boost->margins[domain], count, boost->chances[domain]);
}

static void reweigh(const PtTree *tree, const uint32_t *leaves, void *data)
{
    TransBoost *boost = data;
    g_autofree LeafSum *source = sum_leaves(boost, SOURCE, leaves, tree->n_nodes);
    g_autofree LeafSum *target = sum_leaves(boost, TARGET, leaves, tree->n_nodes);
    for (int domain = 0; domain < DOMAINS; domain++)
        step_margins(boost, domain, (LeafSum *[]){source, target}, leaves, tree->n_nodes);

    double size_ratio = boost->sizes[TARGET] / boost->sizes[SOURCE];
    double decay = pow(MIN(1, size_ratio), ++boost->round / boost->n_rounds);
    g_autofree float *factors = g_new(float, tree->n_nodes);
    for (uint32_t node = 0; node < tree->n_nodes; node++) {
        bool shared = source[node].size > 0 && target[node].size > 0;
        factors[node] = (float)(decay * (shared ? target[node].size / source[node].size / size_ratio : 1));
    }
    for (size_t row = 0; row < boost->starts[TARGET]; row++) {
        float factor = factors[leaves[row]] * boost->chances[TARGET][row] / boost->chances[SOURCE][row];
        boost->rows->weights[row] = boost->given_weights[row] * MIN(factor, (float)MAX_FACTOR);
    }
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    PtParams params = pt_params_defaults(task->learner->params);
    if (!pt_params_parse(&params, task->options.params, error))
        return NULL;
    size_t n_rows = task->both->n_rows;
    g_autoptr(PtDataset) rows = pt_dataset_subset(task->both, NULL, n_rows);
    g_autofree float *margins = g_new0(float, DOMAINS *n_rows);
    g_autofree float *chances = g_new(float, DOMAINS *n_rows);
    find_chances(margins, DOMAINS * n_rows, chances);
    double class_weights[2];
    TransBoost boost = {
        .rows = rows,
        .given_weights = task->both->weights,
        .starts = {0, task->source->n_rows, n_rows},
        .sizes[SOURCE] = pt_dataset_class_weights(task->source, class_weights),
        .rate = pt_params_get(&params, "learning_rate"),
        .l2 = pt_params_get(&params, "l2"),
        .n_rounds = pt_params_get(&params, "trees"),
        .margins = {margins, margins + n_rows},
        .chances = {chances, chances + n_rows},
    };
    boost.sizes[TARGET] = pt_dataset_class_weights(task->target, class_weights);
    PtFitOptions options = task->options;
    options.reweigh = reweigh;
    options.reweigh_data = &boost;
    return pt_classifier_fit(task->learner, rows, &options, error);
}

const PtTransfer pt_transfer_transboost = {"transboost", "boosting that reweighs source rows after each tree",
                                           .learner = &pt_learner_boosting, .fit = fit};
