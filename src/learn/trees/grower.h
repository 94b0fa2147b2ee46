/* Grows one tree at a time on binned rows: the one tree learner under the decision tree, the forest and boosting. */
#pragma once

#include "learn/random.h"
#include "learn/tree.h"
#include "learn/trees/bins.h"

/* 0 means no limit throughout. */
typedef struct {
    uint32_t max_leaves, max_depth;
    uint32_t min_leaf; /* rows, judged by their share of the node's hessian */
    double min_hessian, l2, min_gain;
    double max_value;       /* of a leaf, either way */
    double tree_share;      /* of the columns that each tree may use */
    uint32_t split_columns; /* how many each split tries */
    bool random_cuts;       /* each column offers one cut, drawn at random; needs a limit on leaves or depth */
    const int8_t *monotone; /* per feature, or NULL */
} PtGrowRules;

typedef struct PtGrower PtGrower;

/* Borrows `bins` and `pool`, which may be NULL. Growers on other threads may share the bins. */
PtGrower *pt_grower_new(const PtBins *bins, const PtGrowRules *rules, PtPool *pool);
void pt_grower_free(PtGrower *grower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtGrower, pt_grower_free)

/* A node's value is -gradients / (hessians + l2), summed over its rows. Both are finite, and hessians not negative. */
PtTree pt_grow_from_gradients(PtGrower *grower, const float *gradients, const float *hessians, PtRandom *random);

/* A node's value is its weighted share of label 1, and splits lower the Gini impurity. */
PtTree pt_grow_from_classes(PtGrower *grower, const uint32_t *labels, const float *weights, PtRandom *random);

/* The same on `count` rows alone, at a cost that does not grow with the others. */
PtTree pt_grow_from_members(PtGrower *grower, const uint32_t *members, size_t count, const uint32_t *labels,
                            const float *weights, PtRandom *random);

/* Adds to each row's score the value of its leaf in the tree last grown from gradients. Values may have been edited. */
void pt_grower_add_leaves(const PtGrower *grower, const PtTree *tree, float *scores);

/* Writes each row's leaf in the tree last grown from gradients. */
void pt_grower_find_leaves(const PtGrower *grower, const PtTree *tree, uint32_t *leaves);
