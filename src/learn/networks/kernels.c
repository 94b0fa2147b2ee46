#include "learn/networks/kernels.h"

/* A tile is four strips, either below or beside each other. That fills eight of the widest registers, which hides the
 * latency of a multiply-add. */
enum {
    STRIPS = 4,
    LANES = 32,
};

typedef struct {
    float *out;
    const float *in, *weights;
    size_t n_in, n_out;
} Product;

/* Covers columns from `column` on with tiles of constant size, and returns the first that is left. */
PT_INLINE size_t add_tiles(Product product, size_t column, size_t strips, bool beside, size_t lanes)
{
    size_t width = beside ? strips * lanes : lanes, out_step = beside ? lanes : product.n_out;
    size_t in_step = beside ? 0 : product.n_in, weight_step = beside ? lanes : 0;
    for (; column + width <= product.n_out; column += width) {
        float sums[STRIPS][LANES];
        const float *weights = product.weights + column;
#pragma GCC unroll 4
        for (size_t strip = 0; strip < strips; strip++)
            for (size_t lane = 0; lane < lanes; lane++)
                sums[strip][lane] = product.out[strip * out_step + column + lane];
        for (size_t i = 0; i < product.n_in; i++, weights += product.n_out) {
#pragma GCC unroll 4
            for (size_t strip = 0; strip < strips; strip++)
                for (size_t lane = 0; lane < lanes; lane++)
                    sums[strip][lane] =
                        fmaf(product.in[strip * in_step + i], weights[strip * weight_step + lane], sums[strip][lane]);
        }
#pragma GCC unroll 4
        for (size_t strip = 0; strip < strips; strip++)
            for (size_t lane = 0; lane < lanes; lane++)
                product.out[strip * out_step + column + lane] = sums[strip][lane];
    }
    return column;
}

PT_VECTORIZED void pt_floats_add_product(float *out, const float *in, size_t n_rows, size_t n_in, const float *weights,
                                         size_t n_out)
{
    size_t row = 0;
    for (; row + STRIPS <= n_rows; row += STRIPS) {
        Product product = {out + row * n_out, in + row * n_in, weights, n_in, n_out};
        add_tiles(product, add_tiles(product, 0, STRIPS, false, LANES), STRIPS, false, 1);
    }
    for (; row < n_rows; row++) {
        Product product = {out + row * n_out, in + row * n_in, weights, n_in, n_out};
        size_t column = add_tiles(product, 0, STRIPS, true, LANES);
        add_tiles(product, add_tiles(product, column, 1, true, LANES), 1, true, 1);
    }
}

void pt_floats_transpose(float *out, const float *in, size_t n_rows, size_t n_columns)
{
    for (size_t column = 0; column < n_columns; column++)
        for (size_t row = 0; row < n_rows; row++)
            out[column * n_rows + row] = in[row * n_columns + column];
}

void pt_floats_repeat(float *out, const float *row, size_t n_rows, size_t n_columns)
{
    for (size_t i = 0; i < n_rows; i++)
        memcpy(out + i * n_columns, row, n_columns * sizeof *row);
}

PT_VECTORIZED void pt_floats_add_rows(float *restrict sums, const float *rows, size_t n_rows, size_t n_columns)
{
    for (size_t row = 0; row < n_rows; row++)
        for (size_t column = 0; column < n_columns; column++)
            sums[column] += rows[row * n_columns + column];
}

PT_VECTORIZED void pt_floats_add_scaled(float *restrict sums, const float *values, float scale, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] = fmaf(scale, values[i], sums[i]);
}

PT_VECTORIZED void pt_floats_rectify(float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] > 0 ? values[i] : 0;
}

PT_VECTORIZED void pt_floats_rectify_backward(float *restrict gradients, const float *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        gradients[i] = outputs[i] > 0 ? gradients[i] : 0;
}
