/* The training rows of the tree being grown, ordered so that each node's are one span. */
#pragma once

#include "learn/trees/bins.h"
#include "learn/trees/split.h"

typedef struct {
    uint32_t start, count;
} PtSpan;

typedef struct {
    const PtBins *bins;
    PtPool *pool;
    PtSum *sums; /* per row */
    uint32_t *order;
    uint32_t *places; /* sparse: per row, where it is in `order`, or UINT32_MAX */
    uint32_t *spare;  /* dense: room for reordering */
    double gradient_unit, hessian_unit;
    PtSum total;
    PtSpan all;
    uint32_t n_weighty; /* how many of `all` have a sum */
} PtRows;

void pt_rows_init(PtRows *rows, const PtBins *bins, PtPool *pool);
void pt_rows_clear(PtRows *rows);

/* Starts a tree on all rows. */
void pt_rows_set_gradients(PtRows *rows, const float *gradients, const float *hessians);

/* Starts a tree whose values are shares of class 1, on the rows that have weight. */
void pt_rows_set_classes(PtRows *rows, const uint32_t *labels, const float *weights);

/* The same on `count` rows alone. */
void pt_rows_set_members(PtRows *rows, const uint32_t *members, size_t count, const uint32_t *labels,
                         const float *weights);

/* Moves the rows that go left to the front of the span, and returns how many they are. */
uint32_t pt_rows_partition(PtRows *rows, PtSpan span, const PtSplit *split);
