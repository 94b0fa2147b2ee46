/* With a and b the sides' hessians plus l2, the usual gain  gl^2/a + gr^2/b  is  (gl b - gr a)^2 / (a b (a + b))  plus
 * a constant of the node. That form takes one division and subtracts no large terms, so floats serve. */
#include "learn/trees/split.h"

#include "learn/simd.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum {
    BLOCK = 256
};

/* Merits are never negative, so their bits order as they do, and an integer maximum can be vectorised. */
PT_INLINE int32_t bits_if(bool allowed, float merit)
{
    int32_t bits;
    memcpy(&bits, &merit, sizeof bits);
    return bits & -(int32_t)allowed;
}

PT_VECTORIZED static int32_t rate_free(const PtSplitRule *rule, const PtSum *lefts, size_t count,
                                       int32_t *restrict merits)
{
    int32_t gradient = pt_sum_gradient(rule->total), hessian = pt_sum_hessian(rule->total);
    int32_t least = rule->min_hessian, best = 0;
    float l2 = (float)rule->l2, scale = (float)(1 / (hessian + rule->l2));
    for (size_t i = 0; i < count; i++) {
        int32_t gl = pt_sum_gradient(lefts[i]), hl = pt_sum_hessian(lefts[i]), hr = hessian - hl;
        float a = (float)hl + l2, b = (float)hr + l2;
        float cross = ((float)gl * b - (float)(gradient - gl) * a) * scale;
        merits[i] = bits_if((hl >= least) & (hr >= least), cross * cross / (a * b));
        best = MAX(best, merits[i]);
    }
    return best;
}

/* Measures each side from the node's own value, again to avoid cancellation. */
PT_VECTORIZED static int32_t rate_bounded(const PtSplitRule *rule, const PtSum *lefts, const int8_t *directions,
                                          size_t count, int32_t *restrict merits)
{
    int32_t gradient = pt_sum_gradient(rule->total), hessian = pt_sum_hessian(rule->total);
    int32_t least = rule->min_hessian, best = 0;
    float l2 = (float)rule->l2, own = (float)pt_split_value(rule, rule->total);
    float low = (float)rule->low - own, high = (float)rule->high - own;
    for (size_t i = 0; i < count; i++) {
        int32_t gl = pt_sum_gradient(lefts[i]), hl = pt_sum_hessian(lefts[i]), hr = hessian - hl;
        float a = (float)hl + l2, b = (float)hr + l2;
        float left_slope = (float)gl + a * own, right_slope = (float)(gradient - gl) + b * own;
        float left = MAX(-left_slope / a, low), right = MAX(-right_slope / b, low);
        left = MIN(left, high);
        right = MIN(right, high);
        float merit = -left * (2 * left_slope + a * left) - right * (2 * right_slope + b * right);
        merits[i] = bits_if((hl >= least) & (hr >= least) & ((right - left) * (float)directions[i] >= 0), merit);
        best = MAX(best, merits[i]);
    }
    return best;
}

size_t pt_best_candidate(const PtSplitRule *rule, const PtSum *lefts, const int8_t *directions, size_t count,
                         float *merit)
{
    size_t winner = count;
    int32_t best = bits_if(true, *merit), merits[BLOCK];
    for (size_t start = 0; start < count; start += BLOCK) {
        size_t size = MIN(BLOCK, count - start);
        int32_t highest = directions ? rate_bounded(rule, lefts + start, directions + start, size, merits)
                                     : rate_free(rule, lefts + start, size, merits);
        if (highest <= best)
            continue;
        best = highest;
        for (winner = start; merits[winner - start] != best;)
            winner++;
    }
    memcpy(merit, &best, sizeof best);
    return winner;
}

double pt_split_value(const PtSplitRule *rule, PtSum sum)
{
    double curvature = pt_sum_hessian(sum) + rule->l2;
    double value = curvature > 0 ? -pt_sum_gradient(sum) / curvature : 0;
    return CLAMP(value, rule->low, rule->high);
}

static double leaf_gain(const PtSplitRule *rule, PtSum sum)
{
    double value = pt_split_value(rule, sum);
    return -value * (2.0 * pt_sum_gradient(sum) + (pt_sum_hessian(sum) + rule->l2) * value);
}

double pt_split_gain(const PtSplitRule *rule, PtSum left)
{
    return leaf_gain(rule, left) + leaf_gain(rule, rule->total - left) - leaf_gain(rule, rule->total);
}
