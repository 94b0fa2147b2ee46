/* With a limit on leaves, the leaf with the highest gain is split first; without, the newest, which keeps a subtree's
 * rows in the cache. Under a monotone split, the midpoint of the children's values bounds all values below each. */
#include "learn/trees/grower.h"

#include "learn/trees/histograms.h"
#include "learn/trees/sampler.h"

#include <math.h>
#include <string.h>

#define MAX_HISTOGRAM_BYTES 512e6
#define NO_BOUND 1e30

/* A node that is not split yet. */
typedef struct {
    uint32_t node, depth;
    PtSpan span;
    PtSplitRule rule;
    PtSplit split;
    double gain;
    PtSum *histogram;
} Leaf;

struct PtGrower {
    PtGrowRules rules;
    PtRows rows;
    PtHistograms *histograms; /* one of these two */
    PtSampler *sampler;
    int8_t *directions; /* per column */
    bool *usable;

    PtRandom *random;
    bool classes;
    double min_rows;
    PtNode *nodes;
    PtSpan *spans; /* per node */
    Leaf *open;    /* leaves that have a split worth making */
    uint32_t n_nodes, n_open, node_capacity, open_capacity;
};

static bool histograms_fit(const PtBins *bins, const PtGrowRules *rules)
{
    uint32_t held = rules->max_leaves ? rules->max_leaves : rules->max_depth + 1;
    return !rules->split_columns && (rules->max_leaves || rules->max_depth) &&
           (double)held * bins->n_bins * sizeof(PtSum) <= MAX_HISTOGRAM_BYTES;
}

PtGrower *pt_grower_new(const PtBins *bins, const PtGrowRules *rules, PtPool *pool)
{
    PtGrower *grower = g_new0(PtGrower, 1);
    grower->rules = *rules;
    pt_rows_init(&grower->rows, bins, pool);
    grower->usable = g_new(bool, bins->n_columns + 1);
    if (rules->monotone || rules->max_value > 0) {
        grower->directions = g_new0(int8_t, bins->n_columns + 1);
        for (uint32_t c = 0; rules->monotone && c < bins->n_columns; c++)
            grower->directions[c] = rules->monotone[bins->columns[c].feature];
    }
    if (histograms_fit(bins, rules))
        grower->histograms = pt_histograms_new(&grower->rows, grower->directions);
    else
        grower->sampler = pt_sampler_new(&grower->rows, grower->directions);
    return grower;
}

void pt_grower_free(PtGrower *grower)
{
    if (!grower)
        return;
    pt_histograms_free(grower->histograms);
    pt_sampler_free(grower->sampler);
    pt_rows_clear(&grower->rows);
    g_free(grower->directions);
    g_free(grower->usable);
    g_free(grower->nodes);
    g_free(grower->spans);
    g_free(grower->open);
    g_free(grower);
}

static void choose_columns(PtGrower *grower)
{
    uint32_t n_columns = grower->rows.bins->n_columns;
    bool all = grower->rules.tree_share <= 0 || grower->rules.tree_share >= 1;
    memset(grower->usable, all, n_columns);
    if (all)
        return;
    size_t wanted = (size_t)ceil(grower->rules.tree_share * n_columns);
    g_autofree uint32_t *columns = pt_range_new(n_columns);
    pt_random_shuffle(grower->random, columns, n_columns, wanted);
    for (size_t i = 0; i < wanted; i++)
        grower->usable[columns[i]] = true;
}

static double value_unit(const PtGrower *grower)
{
    return grower->rows.gradient_unit / grower->rows.hessian_unit;
}

/* Gives the leaf its node. Its rule holds the total and the bounds. */
static void add_node(PtGrower *grower, Leaf *leaf)
{
    if (grower->n_nodes == grower->node_capacity) {
        grower->node_capacity = 2 * grower->node_capacity + 64;
        grower->nodes = g_renew(PtNode, grower->nodes, grower->node_capacity);
        grower->spans = g_renew(PtSpan, grower->spans, grower->node_capacity);
    }
    leaf->node = grower->n_nodes++;
    grower->spans[leaf->node] = leaf->span;
    grower->nodes[leaf->node] = (PtNode){
        .value = (float)(pt_split_value(&leaf->rule, leaf->rule.total) * value_unit(grower)),
        .weight = (float)(pt_sum_hessian(leaf->rule.total) * grower->rows.hessian_unit),
    };
}

/* Completes the leaf's rule, and gives it, or NULL if no split could meet it. */
static const PtSplitRule *rule_for(const PtGrower *grower, Leaf *leaf)
{
    const PtGrowRules *rules = &grower->rules;
    int32_t gradient = pt_sum_gradient(leaf->rule.total), hessian = pt_sum_hessian(leaf->rule.total);
    if (leaf->span.count < 2 * MAX(rules->min_leaf, 1) || (rules->max_depth && leaf->depth >= rules->max_depth) ||
        (grower->classes && (gradient == 0 || gradient == -hessian)))
        return NULL;
    double least = MAX(rules->min_hessian / grower->rows.hessian_unit, grower->min_rows * hessian / leaf->span.count);
    if (2 * least > hessian)
        return NULL;
    leaf->rule.min_hessian = (int32_t)MAX(least, 1);
    return &leaf->rule;
}

static void release(PtGrower *grower, const Leaf *leaf)
{
    if (grower->histograms)
        pt_histograms_give_back(grower->histograms, leaf->histogram);
}

static void keep_if_promising(PtGrower *grower, Leaf *leaf)
{
    if (leaf->split.merit > 0)
        leaf->gain = pt_split_gain(&leaf->rule, leaf->split.left) * grower->rows.gradient_unit * value_unit(grower);
    if (!(leaf->gain > grower->rules.min_gain)) {
        release(grower, leaf);
        return;
    }
    if (grower->n_open == grower->open_capacity) {
        grower->open_capacity = 2 * grower->open_capacity + 64;
        grower->open = g_renew(Leaf, grower->open, grower->open_capacity);
    }
    grower->open[grower->n_open++] = *leaf;
}

static void sample_split(PtGrower *grower, Leaf *leaf, const PtSplitRule *rule)
{
    uint32_t wanted = grower->rules.split_columns ? grower->rules.split_columns : grower->rows.bins->n_columns;
    if (rule)
        leaf->split = pt_sampler_search(grower->sampler, grower->usable, wanted, leaf->span, rule, grower->random);
}

/* `larger` holds the parent's histogram, and is NULL at the root. */
static void find_splits(PtGrower *grower, Leaf *smaller, Leaf *larger)
{
    const PtSplitRule *smaller_rule = rule_for(grower, smaller),
                      *larger_rule = larger ? rule_for(grower, larger) : NULL;
    if (grower->sampler) {
        sample_split(grower, smaller, smaller_rule);
        sample_split(grower, larger, larger_rule);
    } else if (smaller_rule || larger_rule) {
        smaller->histogram = pt_histograms_take(grower->histograms);
        PtHistogramNode built = {smaller->histogram, smaller_rule, &smaller->split};
        PtHistogramNode sibling =
            larger ? (PtHistogramNode){larger->histogram, larger_rule, &larger->split} : (PtHistogramNode){0};
        pt_histograms_search(grower->histograms, grower->usable, smaller->span, smaller->rule.total, built, sibling);
    }
    if (larger)
        keep_if_promising(grower, larger);
    keep_if_promising(grower, smaller);
}

static Leaf take_next(PtGrower *grower)
{
    uint32_t next = grower->n_open - 1;
    for (uint32_t i = 0; grower->rules.max_leaves && i < grower->n_open; i++)
        if (grower->open[i].gain > grower->open[next].gain)
            next = i;
    Leaf leaf = grower->open[next];
    grower->open[next] = grower->open[--grower->n_open];
    return leaf;
}

static void split_leaf(PtGrower *grower, Leaf *parent, Leaf *left, Leaf *right)
{
    PtSplit *split = &parent->split;
    *left = *right = (Leaf){.depth = parent->depth + 1, .rule = parent->rule};
    left->rule.total = split->left;
    right->rule.total -= split->left;
    if (!split->missing_seen)
        split->missing_left = pt_sum_hessian(left->rule.total) > pt_sum_hessian(right->rule.total);
    uint32_t n_left = pt_rows_partition(&grower->rows, parent->span, split);
    left->span = (PtSpan){parent->span.start, n_left};
    right->span = (PtSpan){parent->span.start + n_left, parent->span.count - n_left};

    int8_t direction = grower->directions ? grower->directions[split->column] : 0;
    if (direction) {
        double middle =
            (pt_split_value(&parent->rule, left->rule.total) + pt_split_value(&parent->rule, right->rule.total)) / 2;
        (direction > 0 ? left : right)->rule.high = middle;
        (direction > 0 ? right : left)->rule.low = middle;
    }
    add_node(grower, left);
    add_node(grower, right);

    const PtColumn *column = &grower->rows.bins->columns[split->column];
    PtNode *node = &grower->nodes[parent->node];
    node->feature = column->feature;
    node->threshold = grower->rows.bins->cuts[column->first_bin + split->bin];
    node->missing_left = split->missing_left;
    node->gain = (float)parent->gain;
    node->left = left->node;
    node->right = right->node;
}

static PtTree grow(PtGrower *grower, bool classes, PtRandom *random)
{
    const PtGrowRules *rules = &grower->rules;
    const PtRows *rows = &grower->rows;
    grower->random = random;
    if (rules->random_cuts && grower->histograms)
        pt_histograms_draw_cuts(grower->histograms, random);
    grower->classes = classes;
    grower->n_nodes = 0;
    /* Rows without weight ride along in the spans, but must not count toward a leaf's size. */
    grower->min_rows = rules->min_leaf > 1 ? (rules->min_leaf - 0.5) * rows->all.count / MAX(rows->n_weighty, 1) : 0;
    choose_columns(grower);
    if (grower->sampler)
        pt_sampler_reset(grower->sampler);

    double bound = rules->max_value > 0 ? MIN(rules->max_value / value_unit(grower), NO_BOUND) : NO_BOUND;
    double l2 = MIN(rules->l2 / rows->hessian_unit, 1e18);
    Leaf root = {.span = rows->all, .rule = {.total = rows->total, .l2 = l2, .low = -bound, .high = bound}};
    add_node(grower, &root);
    find_splits(grower, &root, NULL);
    for (uint32_t n_leaves = 1; grower->n_open > 0 && n_leaves != rules->max_leaves;) {
        Leaf parent = take_next(grower), left, right;
        split_leaf(grower, &parent, &left, &right);
        Leaf *larger = left.span.count > right.span.count ? &left : &right;
        larger->histogram = parent.histogram;
        if (++n_leaves == rules->max_leaves)
            release(grower, larger);
        else
            find_splits(grower, larger == &left ? &right : &left, larger);
    }
    while (grower->n_open > 0)
        release(grower, &grower->open[--grower->n_open]);
    return (PtTree){g_memdup2(grower->nodes, grower->n_nodes * sizeof(PtNode)), grower->n_nodes};
}

PtTree pt_grow_from_gradients(PtGrower *grower, const float *gradients, const float *hessians, PtRandom *random)
{
    pt_rows_set_gradients(&grower->rows, gradients, hessians);
    return grow(grower, false, random);
}

PtTree pt_grow_from_classes(PtGrower *grower, const uint32_t *labels, const float *weights, PtRandom *random)
{
    pt_rows_set_classes(&grower->rows, labels, weights);
    return grow(grower, true, random);
}

PtTree pt_grow_from_members(PtGrower *grower, const uint32_t *members, size_t count, const uint32_t *labels,
                            const float *weights, PtRandom *random)
{
    pt_rows_set_members(&grower->rows, members, count, labels, weights);
    return grow(grower, true, random);
}

void pt_grower_add_leaves(const PtGrower *grower, const PtTree *tree, float *scores)
{
    g_assert(!grower->classes && tree->n_nodes == grower->n_nodes);
    for (uint32_t node = 0; node < tree->n_nodes; node++) {
        const uint32_t *rows = grower->rows.order + grower->spans[node].start;
        float value = tree->nodes[node].value;
        for (size_t i = 0, count = tree->nodes[node].left ? 0 : grower->spans[node].count; i < count; i++)
            scores[rows[i]] += value;
    }
}

void pt_grower_find_leaves(const PtGrower *grower, const PtTree *tree, uint32_t *leaves)
{
    g_assert(!grower->classes && tree->n_nodes == grower->n_nodes);
    for (uint32_t node = 0; node < tree->n_nodes; node++)
        for (size_t i = 0, count = tree->nodes[node].left ? 0 : grower->spans[node].count; i < count; i++)
            leaves[grower->rows.order[grower->spans[node].start + i]] = node;
}
