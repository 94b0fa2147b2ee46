/* One decision tree, as a plain array that callers may edit. The root is node 0, and children follow their parent. */
#pragma once

#include "base/bytes.h"
#include "learn/dataset.h"

typedef struct {
    uint32_t feature;     /* in a leaf, any that exists */
    float threshold;      /* values <= threshold go left */
    uint32_t left, right; /* both 0 in a leaf */
    float value;          /* a leaf's output; in a split, what it would give as a leaf */
    float weight;         /* of the training rows that came here (their summed hessians in boosting) */
    float gain;           /* of the split */
    bool missing_left;
} PtNode;

typedef struct {
    PtNode *nodes; /* from g_malloc */
    uint32_t n_nodes;
} PtTree;

void pt_tree_clear(PtTree *tree);

static inline uint32_t pt_node_child(const PtNode *node, float value)
{
    /* Without a branch, which the processor would guess wrong half the time. */
    uint32_t left = (value <= node->threshold) | (node->missing_left & !(value > node->threshold));
    return node->right ^ ((node->left ^ node->right) & -left);
}

/* The index of the leaf that `row` reaches. */
uint32_t pt_tree_leaf(const PtTree *tree, PtRow row);

/* Adds `scale` times the change in value at each split on the row's path to that split's feature. */
void pt_tree_contributions(const PtTree *tree, PtRow row, float scale, float *contributions);

void pt_tree_save(const PtTree *tree, GByteArray *out);
/* Fails the reader unless the nodes form a tree over features below `n_features`. Clear the result either way. */
PtTree pt_tree_load(PtReader *in, uint32_t n_features);
