/* Structure expansion and reduction (Segev et al., 2017): each leaf of a source tree grows into a tree on the target
 * rows that reach it; then, from the bottom up, a split becomes a leaf unless that errs more on the target.
 * Unlike the paper we let both classes' errors weigh the same in all: by plain counts, every branch in which a rare
 * class is not the majority would be cut, and its rows could no longer be ranked. */
#include "learn/transfer/refit.h"
#include "learn/trees/grower.h"
#include "learn/trees/settings.h"

typedef struct {
    const PtBins *bins; /* of the target */
    PtGrowRules rules;
    PtGrower **growers; /* per worker */
} Expansion;

static PtTree expand(PtArrivals arrivals, uint64_t seed, unsigned worker, void *data)
{
    const Expansion *expansion = data;
    if (!expansion->growers[worker])
        expansion->growers[worker] = pt_grower_new(expansion->bins, &expansion->rules, NULL);
    PtRandom random = pt_random(seed, 0);
    return pt_grow_from_members(expansion->growers[worker], arrivals.rows, arrivals.count, arrivals.target->labels,
                                arrivals.target->weights, &random);
}

static void reduce(PtTree *tree)
{
    double prior = tree->nodes[0].value;
    g_autofree double *errors = g_new(double, tree->n_nodes);
    for (uint32_t i = tree->n_nodes; i-- > 0;) {
        PtNode *node = &tree->nodes[i];
        errors[i] = node->weight * MIN(node->value * (1 - prior), (1 - node->value) * prior);
        if (!node->left)
            continue;
        double as_split = errors[node->left] + errors[node->right];
        if (as_split < errors[i] * (1 - 1e-6))
            errors[i] = as_split;
        else
            *node = (PtNode){.value = node->value, .weight = node->weight};
    }
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    PtParams params = pt_params_defaults(task->learner->params);
    if (!pt_params_parse(&params, task->options.params, error))
        return NULL;
    g_autoptr(PtBins) bins = pt_bins_for_params(task->target, &params, NULL);
    unsigned n_workers = pt_thread_count(task->options.threads);
    g_autofree PtGrower **growers = g_new0(PtGrower *, n_workers);
    Expansion expansion = {bins, pt_forest_rules(&params, bins), growers};
    PtClassifier *model =
        pt_refit_forest(task, &(PtRefit){.expand = expand, .prune = reduce, .data = &expansion}, error);
    for (unsigned worker = 0; worker < n_workers; worker++)
        pt_grower_free(growers[worker]);
    return model;
}

const PtTransfer pt_transfer_ser = {"ser", "source trees, grown and pruned on the target",
                                    .learner = &pt_learner_forest, .fit = fit};
