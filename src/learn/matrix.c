#include "learn/matrix.h"

#include "base/optional.h"

#include <cblas.h>
#include <lapacke.h>

#define BLAS_CALLS(X) X(cblas_sgemm) X(openblas_set_num_threads)
typedef PT_OPTIONAL_CALLS(BLAS_CALLS) Blas;
static PT_DEFINE_OPTIONAL(open_blas, Blas, PT_LIBRARY_BLAS, BLAS_CALLS)

#define LAPACKE_CALLS(X) X(LAPACKE_ssyevd)
typedef PT_OPTIONAL_CALLS(LAPACKE_CALLS) Lapacke;
static PT_DEFINE_OPTIONAL(open_lapacke, Lapacke, PT_LIBRARY_LAPACKE, LAPACKE_CALLS)

bool pt_matrix_open(GError **error)
{
    static gsize confined;
    const Blas *blas = open_blas(error);
    if (blas && g_once_init_enter(&confined)) {
        blas->openblas_set_num_threads(1);
        g_once_init_leave(&confined, 1);
    }
    return blas != NULL;
}

static int height(PtMatrix matrix)
{
    return (int)(matrix.transposed ? matrix.n_columns : matrix.n_rows);
}

static int width(PtMatrix matrix)
{
    return height(pt_transposed(matrix));
}

void pt_matrix_multiply(PtMatrix left, PtMatrix right, float kept, float *product)
{
    const Blas *blas = open_blas(NULL);
    g_assert(blas && width(left) == height(right));
    blas->cblas_sgemm(CblasRowMajor, left.transposed ? CblasTrans : CblasNoTrans,
                      right.transposed ? CblasTrans : CblasNoTrans, height(left), width(right), width(left), 1,
                      left.values, MAX((int)left.n_columns, 1), right.values, MAX((int)right.n_columns, 1), kept,
                      product, MAX(width(right), 1));
}

bool pt_matrix_eigen(float *matrix, size_t size, float *eigenvalues, GError **error)
{
    const Lapacke *lapacke = pt_matrix_open(error) ? open_lapacke(error) : NULL;
    if (!lapacke)
        return false;
    /* LAPACK gives the smallest first, so it is asked about the negated matrix. Its columns are our rows. */
    for (size_t i = 0; i < size * size; i++)
        matrix[i] = -matrix[i];
    if (lapacke->LAPACKE_ssyevd(LAPACK_COL_MAJOR, 'V', 'U', (int)size, matrix, MAX((int)size, 1), eigenvalues) != 0)
        return pt_fail(error, PT_ERROR_INPUT,
                       "the features' principal directions could not be found; choose another --transfer");
    for (size_t i = 0; i < size; i++)
        eigenvalues[i] = -eigenvalues[i];
    return true;
}
