/* The dot products of every row of one dataset with every row of another: the work behind kernels and distances.
 * Both are dense or both sparse, with finite values (see learn/scaler.h). */
#pragma once

#include "learn/dataset.h"

typedef struct PtProducts PtProducts;

/* Copies the rows into a layout that suits the work. */
PtProducts *pt_products_new(const PtDataset *points);
void pt_products_free(PtProducts *products);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtProducts, pt_products_free)

typedef struct {
    size_t query;
    float query_norm;   /* its squared length */
    size_t count;       /* of points */
    const float *norms; /* per point */
    float *products;    /* per point; the visitor may overwrite them */
} PtProductRow;

/* Calls `visit` once per query, from any of the threads. A query's numbers never depend on the other queries. */
void pt_products_each(const PtProducts *products, const PtDataset *queries, unsigned threads,
                      void (*visit)(const PtProductRow *row, void *data), void *data);

/* Overwrites the row's products with squared distances. */
void pt_products_to_distances(const PtProductRow *row);

float pt_row_norm(PtRow row);
