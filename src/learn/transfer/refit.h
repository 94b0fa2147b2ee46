/* What SER and STRUT share (Segev et al., 2017): each tree of the source's forest is rebuilt from the root down with
 * the target's rows. A node takes its value from them, one whose rows are all of a class becomes a leaf, and a split
 * that sends them all one way gives its place to that branch. */
#pragma once

#include "learn/transfer/transfer.h"

/* Target rows that reach a node. */
typedef struct {
    const PtDataset *target;
    const uint32_t *rows;
    size_t count;
} PtArrivals;

/* Each is optional, and is called from several threads; `worker` is below the thread count. */
typedef struct {
    /* May move the threshold of `split`, a copy of a node of `source`, and swap its branches. */
    void (*adjust)(const PtTree *source, PtNode *split, PtArrivals arrivals);
    /* Returns the tree that replaces a leaf which both classes reach. */
    PtTree (*expand)(PtArrivals arrivals, uint64_t seed, unsigned worker, void *data);
    /* May turn splits of the rebuilt tree into leaves. */
    void (*prune)(PtTree *tree);
    void *data;
} PtRefit;

PtClassifier *pt_refit_forest(const PtTransferTask *task, const PtRefit *refit, GError **error);
