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

/* The logistic function to six digits. Unlike expf it vectorises, and is the same on every system. */
PT_INLINE float pt_squash(float x)
{
    x = x < 30 ? x : 30;
    x = x > -30 ? x : -30;
    /* Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits. */
    const float rounder = 0x1.8p23F + 127;
    float shifted = fmaf(x, -1.44269504F, rounder), f = fmaf(shifted - rounder, -0.693147181F, -x);
    uint32_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= 23;
    float power, series = 1.0F / 720;
    memcpy(&power, &bits, sizeof power);
    series = fmaf(fmaf(fmaf(series, f, 1.0F / 120), f, 1.0F / 24), f, 1.0F / 6);
    series = fmaf(fmaf(fmaf(series, f, 0.5F), f, 1), f, 1);
    return 1 / fmaf(power, series, 1);
}

PT_INLINE float pt_tanh(float x)
{
    return fmaf(2, pt_squash(2 * x), -1);
}

/* What fades step by step would reach the subnormal numbers, on which some processors are a hundred times slower. */
PT_INLINE float pt_unless_faded(float x)
{
    return fabsf(x) > 1e-24F ? x : 0;
}
