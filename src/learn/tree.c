#include "learn/tree.h"

#include <math.h>

enum {
    LEAF,
    SPLIT_MISSING_RIGHT,
    SPLIT_MISSING_LEFT,
    NODE_KINDS,
};

enum {
    SMALLEST_STORED_NODE = 9
};

void pt_tree_clear(PtTree *tree)
{
    g_free(tree->nodes);
    *tree = (PtTree){0};
}

uint32_t pt_tree_leaf(const PtTree *tree, PtRow row)
{
    uint32_t index = 0;
    for (const PtNode *node = tree->nodes; node->left; node = tree->nodes + index)
        index = pt_node_child(node, row.columns ? pt_row_value(row, node->feature) : row.values[node->feature]);
    return index;
}

void pt_tree_contributions(const PtTree *tree, PtRow row, float scale, float *contributions)
{
    for (const PtNode *node = tree->nodes; node->left;) {
        const PtNode *child = tree->nodes + pt_node_child(node, pt_row_value(row, node->feature));
        contributions[node->feature] += scale * (child->value - node->value);
        node = child;
    }
}

void pt_tree_save(const PtTree *tree, GByteArray *out)
{
    pt_put_varint(out, tree->n_nodes);
    for (uint32_t i = 0; i < tree->n_nodes; i++) {
        const PtNode *node = &tree->nodes[i];
        pt_put_u8(out, !node->left ? LEAF : node->missing_left ? SPLIT_MISSING_LEFT : SPLIT_MISSING_RIGHT);
        pt_put_f32(out, node->value);
        pt_put_f32(out, node->weight);
        if (!node->left)
            continue;
        pt_put_varint(out, node->feature);
        pt_put_f32(out, node->threshold);
        pt_put_f32(out, node->gain);
        pt_put_varint(out, node->left - i - 1);
        pt_put_varint(out, node->right - i - 1);
    }
}

PtTree pt_tree_load(PtReader *in, uint32_t n_features)
{
    PtTree tree = {.n_nodes = (uint32_t)pt_get_count(in, SMALLEST_STORED_NODE)};
    tree.nodes = g_new0(PtNode, tree.n_nodes);
    bool sound = tree.n_nodes > 0;
    for (uint32_t i = 0; i < tree.n_nodes && sound; i++) {
        PtNode *node = &tree.nodes[i];
        uint8_t kind = pt_get_u8(in);
        node->value = pt_get_f32(in);
        node->weight = pt_get_f32(in);
        if (kind != LEAF) {
            node->missing_left = kind == SPLIT_MISSING_LEFT;
            node->feature = (uint32_t)pt_get_index(in, n_features);
            node->threshold = pt_get_f32(in);
            node->gain = pt_get_f32(in);
            /* Children come later, so every path ends. */
            node->left = i + 1 + (uint32_t)pt_get_index(in, tree.n_nodes - i - 1);
            node->right = i + 1 + (uint32_t)pt_get_index(in, tree.n_nodes - i - 1);
        }
        sound = kind < NODE_KINDS && isfinite(node->value) && !isnan(node->threshold) && node->gain >= 0;
    }
    if (!sound)
        pt_reader_fail(in);
    return tree;
}
