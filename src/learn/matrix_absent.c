/* Stands in for matrix.c in a build without the headers of OpenBLAS and LAPACKE. */
#include "base/optional.h"
#include "learn/matrix.h"
#include "library_list.h"

#if !PT_WITH_BLAS
bool pt_matrix_open(GError **error)
{
    pt_library_refuse(PT_LIBRARY_BLAS, error);
    return false;
}

void pt_matrix_multiply(G_GNUC_UNUSED PtMatrix left, G_GNUC_UNUSED PtMatrix right, G_GNUC_UNUSED float kept,
                        G_GNUC_UNUSED float *product)
{
    g_assert_not_reached();
}

bool pt_matrix_eigen(G_GNUC_UNUSED float *matrix, G_GNUC_UNUSED size_t size, G_GNUC_UNUSED float *eigenvalues,
                     GError **error)
{
    return pt_matrix_open(error);
}
#endif
