#include "learn/rising_row.h"

#include "base/compare.h"

#include <string.h>

typedef struct {
    uint32_t feature;
    float threshold;
    uint32_t tree, node;
} Split;

typedef struct {
    bool *on_path; /* per node */
    float value;   /* of the leaf that the path ends in */
} Walk;

struct PtRisingRow {
    const PtEnsemble *ensemble;
    const float *values;
    GArray *splits; /* by feature, then by threshold; each feature's end in one that no value passes */
    uint32_t *next; /* per feature: its first split that the value has not passed */
    Walk *walks;    /* per tree */
    float probability;
    bool stale;
};

static int by_place(const void *first, const void *second)
{
    const Split *a = first, *b = second;
    if (a->feature != b->feature)
        return a->feature < b->feature ? -1 : 1;
    return PT_COMPARE(a->threshold, b->threshold);
}

PtRisingRow *pt_rising_row_new(const PtEnsemble *ensemble, const float *values, uint32_t n_features)
{
    PtRisingRow *row = g_new(PtRisingRow, 1);
    *row = (PtRisingRow){ensemble, values, g_array_new(FALSE, FALSE, sizeof(Split)), g_new(uint32_t, n_features),
                         .walks = g_new(Walk, ensemble->n_trees)};
    for (uint32_t tree = 0; tree < ensemble->n_trees; tree++) {
        const PtNode *nodes = ensemble->trees[tree].nodes;
        row->walks[tree].on_path = g_new(bool, ensemble->trees[tree].n_nodes);
        for (uint32_t node = 0; node < ensemble->trees[tree].n_nodes; node++) {
            Split split = {nodes[node].feature, nodes[node].threshold, tree, node};
            if (nodes[node].left && split.threshold < INFINITY)
                g_array_append_val(row->splits, split);
        }
    }
    for (Split last = {.threshold = INFINITY}; last.feature < n_features; last.feature++)
        g_array_append_val(row->splits, last);
    g_array_sort(row->splits, by_place);
    pt_rising_row_restart(row);
    return row;
}

void pt_rising_row_free(PtRisingRow *row)
{
    if (!row)
        return;
    for (uint32_t tree = 0; tree < row->ensemble->n_trees; tree++)
        g_free(row->walks[tree].on_path);
    g_free(row->walks);
    g_free(row->next);
    g_array_unref(row->splits);
    g_free(row);
}

static void walk_from(PtRisingRow *row, uint32_t tree, uint32_t node)
{
    const PtNode *nodes = row->ensemble->trees[tree].nodes;
    Walk *walk = &row->walks[tree];
    for (uint32_t old = node; walk->on_path[old];) {
        walk->on_path[old] = false;
        if (nodes[old].left)
            old = walk->on_path[nodes[old].left] ? nodes[old].left : nodes[old].right;
    }
    for (; nodes[node].left; node = pt_node_child(&nodes[node], row->values[nodes[node].feature]))
        walk->on_path[node] = true;
    walk->value = nodes[node].value;
    row->stale = true;
}

void pt_rising_row_restart(PtRisingRow *row)
{
    for (guint i = row->splits->len; i-- > 0;) {
        const Split *split = &g_array_index(row->splits, Split, i);
        if (row->values[split->feature] <= split->threshold)
            row->next[split->feature] = i;
    }
    for (uint32_t tree = 0; tree < row->ensemble->n_trees; tree++) {
        memset(row->walks[tree].on_path, 0, row->ensemble->trees[tree].n_nodes);
        walk_from(row, tree, 0);
    }
    row->stale = true;
}

void pt_rising_row_rose(PtRisingRow *row, uint32_t feature)
{
    const Split *split = &g_array_index(row->splits, Split, row->next[feature]);
    for (; row->values[feature] > split->threshold; split++, row->next[feature]++)
        if (row->walks[split->tree].on_path[split->node])
            walk_from(row, split->tree, split->node);
}

float pt_rising_row_probability(PtRisingRow *row)
{
    if (row->stale) {
        float sum = row->ensemble->base;
        for (uint32_t tree = 0; tree < row->ensemble->n_trees; tree++)
            sum += row->walks[tree].value;
        row->probability = pt_ensemble_probability(row->ensemble, pt_ensemble_score_of_sum(row->ensemble, sum));
        row->stale = false;
    }
    return row->probability;
}
