/* Judging candidate splits.
 *
 * Gradients and hessians are rounded to integers and packed into one word, the gradient above. One addition then
 * updates a bin, subtraction is exact, and sums are the same in any order and so at any thread count. */
#pragma once

#include "learn/simd.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint64_t PtSum;

PT_INLINE int32_t pt_sum_gradient(PtSum sum)
{
    return (int32_t)(sum >> 32);
}

PT_INLINE int32_t pt_sum_hessian(PtSum sum)
{
    return (int32_t)sum;
}

/* What a node's split must satisfy, in the integers' units. */
typedef struct {
    PtSum total;
    int32_t min_hessian; /* on each side; at least 1 */
    double l2;
    double low, high; /* bounds on values */
} PtSplitRule;

typedef struct {
    float merit; /* 0 for no split; comparable only within one node */
    uint32_t column;
    uint32_t bin; /* the last that goes left */
    bool missing_left;
    bool missing_seen; /* whether the node has missing values, so that `missing_left` was learned */
    PtSum left;
} PtSplit;

/* Looks through what `count` candidates would send left. If one beats `*merit`, raises that and returns the first
 * such best; otherwise returns `count`. `directions`, if set, holds each candidate's monotone sign. */
size_t pt_best_candidate(const PtSplitRule *rule, const PtSum *lefts, const int8_t *directions, size_t count,
                         float *merit);

double pt_split_value(const PtSplitRule *rule, PtSum sum);
double pt_split_gain(const PtSplitRule *rule, PtSum left);
