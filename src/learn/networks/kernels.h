/* The arithmetic that prediction needs, so that it runs without a library, and that a recurrent step needs, whose
 * products are too small to repay CBLAS for packing its factors. Matrices are floats, row by row. */
#pragma once

#include "learn/simd.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* out (n_rows x n_out) += in (n_rows x n_in) x weights (n_in x n_out). A row's result never depends on the others. */
void pt_floats_add_product(float *out, const float *in, size_t n_rows, size_t n_in, const float *weights, size_t n_out);

void pt_floats_transpose(float *out, const float *in, size_t n_rows, size_t n_columns);

/* Copies `row` to each row of `out`. */
void pt_floats_repeat(float *out, const float *row, size_t n_rows, size_t n_columns);

/* Adds every row of `rows` to `sums`. */
void pt_floats_add_rows(float *sums, const float *rows, size_t n_rows, size_t n_columns);

void pt_floats_add_scaled(float *sums, const float *values, float scale, size_t count);

/* ReLU, and its gradient from what it gave. */
void pt_floats_rectify(float *values, size_t count);
void pt_floats_rectify_backward(float *gradients, const float *outputs, size_t count);

typedef union {
    float value;
    uint32_t bits;
} PtFloatBits;

/* tanh to six digits: the ratio of polynomials with the least greatest error up to 7.6, past which it stays level.
 * Unlike tanhf it vectorises, and is the same on every system. */
PT_INLINE float pt_tanh(float x)
{
    /* The minimum of two integers is one instruction; that of two floats is several. */
    const uint32_t sign = 1U << 31, limit = (PtFloatBits){7.6F}.bits, bits = (PtFloatBits){x}.bits, size = bits & ~sign;
    uint32_t clamped = size < limit ? size : limit;
    float s = (PtFloatBits){.bits = clamped}.value * (PtFloatBits){.bits = clamped}.value;
    float above =
        fmaf(fmaf(fmaf(fmaf(-6.51396329e-9F, s, 7.35441482e-6F), s, 2.72039929e-3F), s, 0.127350948F), s, 0.999999392F);
    float below = fmaf(fmaf(fmaf(1.99917748e-4F, s, 2.29502548e-2F), s, 0.460681994F), s, 1);
    return (PtFloatBits){.bits = clamped | (bits & sign)}.value * above / below;
}

/* The logistic function. */
PT_INLINE float pt_squash(float x)
{
    return fmaf(0.5F, pt_tanh(0.5F * x), 0.5F);
}

/* What fades step by step would reach the subnormal numbers, on which some processors are a hundred times slower. */
PT_INLINE float pt_unless_faded(float x)
{
    return fabsf(x) > 1e-24F ? x : 0;
}
