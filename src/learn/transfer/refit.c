#include "learn/transfer/refit.h"

#include "base/parallel.h"
#include "learn/ensemble.h"
#include "learn/random.h"

#include <string.h>

/* A node of the new tree, before it is filled. */
typedef struct {
    uint32_t node, source_node;
    uint32_t start, count; /* in `rows` */
} Pending;

typedef struct {
    const PtDataset *target;
    const PtRefit *refit;
    const PtTree *source;
    unsigned worker;
    PtRandom random;
    uint32_t *rows, *spare;
    GArray *nodes, *pending;
} Rebuild;

static PtArrivals arrivals_at(const Rebuild *rebuild, Pending at)
{
    return (PtArrivals){rebuild->target, rebuild->rows + at.start, at.count};
}

/* Moves the rows that go left to the front, and returns how many they are. */
static uint32_t partition(const Rebuild *rebuild, Pending at, const PtNode *split)
{
    uint32_t *rows = rebuild->rows + at.start, n_left = 0;
    for (uint32_t i = 0; i < at.count; i++) {
        uint32_t row = rows[i];
        PtRow values = pt_dataset_row(rebuild->target, row);
        float value = values.columns ? pt_row_value(values, split->feature) : values.values[split->feature];
        rows[n_left] = rebuild->spare[i - n_left] = row;
        n_left += pt_node_child(split, value) == split->left;
    }
    memcpy(rows + n_left, rebuild->spare, (at.count - n_left) * sizeof *rows);
    return n_left;
}

static void graft(Rebuild *rebuild, Pending at)
{
    const PtRefit *refit = rebuild->refit;
    PtTree branch =
        refit->expand(arrivals_at(rebuild, at), pt_random_next(&rebuild->random), rebuild->worker, refit->data);
    uint32_t shift = rebuild->nodes->len - 1;
    for (PtNode *node = branch.nodes; node < branch.nodes + branch.n_nodes; node++) {
        node->right += node->left ? shift : 0;
        node->left += node->left ? shift : 0;
    }
    g_array_index(rebuild->nodes, PtNode, at.node) = branch.nodes[0];
    g_array_append_vals(rebuild->nodes, branch.nodes + 1, branch.n_nodes - 1);
    pt_tree_clear(&branch);
}

static void add_split(Rebuild *rebuild, Pending at, const PtNode *split, uint32_t n_left)
{
    uint32_t left = rebuild->nodes->len;
    g_array_set_size(rebuild->nodes, left + 2);
    PtNode *node = &g_array_index(rebuild->nodes, PtNode, at.node);
    *node = (PtNode){split->feature,
                     split->threshold,
                     left,
                     left + 1,
                     node->value,
                     node->weight,
                     .missing_left = split->missing_left};
    Pending children[] = {{left + 1, split->right, at.start + n_left, at.count - n_left},
                          {left, split->left, at.start, n_left}};
    g_array_append_vals(rebuild->pending, children, 2);
}

static void fill(Rebuild *rebuild, Pending at)
{
    const PtDataset *target = rebuild->target;
    double weight = 0, positive = 0;
    for (const uint32_t *row = rebuild->rows + at.start, *end = row + at.count; row < end; row++) {
        weight += target->weights[*row];
        positive += target->weights[*row] * (float)target->labels[*row];
    }
    g_array_index(rebuild->nodes, PtNode, at.node) =
        (PtNode){.value = (float)(positive / weight), .weight = (float)weight};
    if (positive == 0 || positive == weight)
        return;
    for (PtNode split = rebuild->source->nodes[at.source_node]; split.left;) {
        if (rebuild->refit->adjust)
            rebuild->refit->adjust(rebuild->source, &split, arrivals_at(rebuild, at));
        uint32_t n_left = partition(rebuild, at, &split);
        if (n_left > 0 && n_left < at.count) {
            add_split(rebuild, at, &split, n_left);
            return;
        }
        split = rebuild->source->nodes[n_left ? split.left : split.right];
    }
    if (rebuild->refit->expand)
        graft(rebuild, at);
}

/* Copies the nodes that can still be reached, with each split's gain on the target. */
static PtTree reachable_part(const PtTree *whole)
{
    PtTree tree = {g_new(PtNode, whole->n_nodes), 1};
    tree.nodes[0] = whole->nodes[0];
    for (PtNode *node = tree.nodes; node < tree.nodes + tree.n_nodes; node++) {
        if (!node->left)
            continue;
        PtNode left = whole->nodes[node->left], right = whole->nodes[node->right];
        float gap = left.value - right.value;
        node->gain = gap * gap * left.weight * (right.weight / node->weight);
        tree.nodes[node->left = tree.n_nodes++] = left;
        tree.nodes[node->right = tree.n_nodes++] = right;
    }
    tree.nodes = g_renew(PtNode, tree.nodes, tree.n_nodes);
    return tree;
}

typedef struct {
    const PtTransferTask *task;
    const PtRefit *refit;
    PtEnsemble *forest;
} Job;

static void rebuild_tree(size_t index, unsigned worker, void *data)
{
    const Job *job = data;
    const PtDataset *target = job->task->target;
    PtTree *tree = &job->forest->trees[index];
    g_autofree uint32_t *rows = pt_range_new(target->n_rows);
    g_autofree uint32_t *spare = g_new(uint32_t, target->n_rows);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(PtNode));
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    Rebuild rebuild = {target, job->refit, tree,  worker, pt_random(~job->task->options.seed, index),
                       rows,   spare,      nodes, pending};
    g_array_set_size(nodes, 1);
    fill(&rebuild, (Pending){.count = (uint32_t)target->n_rows});
    while (pending->len > 0) {
        Pending next = g_array_index(pending, Pending, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        fill(&rebuild, next);
    }
    PtTree whole = {&g_array_index(nodes, PtNode, 0), nodes->len};
    if (job->refit->prune)
        job->refit->prune(&whole);
    pt_tree_clear(tree);
    *tree = reachable_part(&whole);
}

PtClassifier *pt_refit_forest(const PtTransferTask *task, const PtRefit *refit, GError **error)
{
    if (task->options.monotone) {
        pt_error_set(error, PT_ERROR_USAGE, "SER and STRUT give trees new leaves, so no feature can be monotone");
        return NULL;
    }
    PtClassifier *model = pt_classifier_fit(task->learner, task->source, &task->options, error);
    if (!model)
        return NULL;
    Job job = {task, refit, model->states[0]};
    pt_parallel_for(task->options.threads, job.forest->n_trees, rebuild_tree, &job);
    return model;
}
