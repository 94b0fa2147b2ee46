/* Dense matrix arithmetic on the optional CBLAS and LAPACKE. Matrices are floats, row by row.
 * Each call runs on the calling thread alone, so a result never depends on the thread count: split large work into
 * fixed blocks with base/parallel.h. The last digits may differ between kinds of processor. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    float *values;
    size_t n_rows, n_columns; /* as stored */
    bool transposed;          /* as a factor, it stands for its transpose */
} PtMatrix;

static inline PtMatrix pt_matrix(float *values, size_t n_rows, size_t n_columns)
{
    return (PtMatrix){values, n_rows, n_columns, false};
}

static inline PtMatrix pt_transposed(PtMatrix matrix)
{
    matrix.transposed = !matrix.transposed;
    return matrix;
}

/* Must have succeeded once before pt_matrix_multiply. Its error names the package to install. */
bool pt_matrix_open(GError **error);

/* product = left x right + kept * product. With `kept` 0, the product need not be set before. */
void pt_matrix_multiply(PtMatrix left, PtMatrix right, float kept, float *product);

/* Replaces a symmetric matrix of finite values with its eigenvectors, one per row, and writes their eigenvalues,
 * largest first. */
bool pt_matrix_eigen(float *matrix, size_t size, float *eigenvalues, GError **error);
