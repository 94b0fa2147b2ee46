/* Nearest-neighbour weighting (Loog, 2012): a source row weighs as much as the target rows that have it among their
 * nearest. The counts are scaled to a mean of 1 over the rows that got any, so that the target's own rows keep a say.
 */
#include "learn/neighbours.h"
#include "learn/transfer/weighting.h"

enum {
    MAX_QUERIES = 5000
};

static void count_neighbours(const PtTransferTask *task, const PtDataset *source, const PtDataset *target,
                             float *factors)
{
    uint32_t k = (uint32_t)MIN(pt_params_get(&task->params, "nearest"), (double)source->n_rows);
    g_autoptr(PtNeighbours) neighbours = pt_neighbours_new(source);
    g_autofree PtNeighbour *found = pt_neighbours_find(neighbours, target, k, task->options.threads);
    double n_chosen = 0, total = 0;
    for (size_t i = 0; i < target->n_rows * k; i++) {
        n_chosen += factors[found[i].row] == 0;
        factors[found[i].row] += target->weights[i / k];
        total += target->weights[i / k];
    }
    for (size_t row = 0; row < source->n_rows; row++)
        factors[row] *= (float)(n_chosen / total);
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    return pt_fit_weighed(task, count_neighbours, MAX_QUERIES, error);
}

static const PtParamSpec params[] = {
    {"nearest", "source rows that each target row votes for", 10, 1, 1000, .integer = true},
    {0},
};

const PtTransfer pt_transfer_nn_weighting = {
    "nn-weighting", "source rows weigh by the target rows near them", params, &pt_learner_boosting, .any_learner = true,
    .fit = fit};
