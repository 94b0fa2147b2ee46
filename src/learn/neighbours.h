/* Exact nearest neighbours by Euclidean distance, on dense or sparse rows with finite values (see learn/scaler.h). */
#pragma once

#include "learn/dataset.h"

typedef struct {
    uint32_t row;
    float distance; /* squared */
} PtNeighbour;

typedef struct PtNeighbours PtNeighbours;

/* Copies what it needs of the rows. */
PtNeighbours *pt_neighbours_new(const PtDataset *points);
void pt_neighbours_free(PtNeighbours *neighbours);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtNeighbours, pt_neighbours_free)

/* Returns `k` neighbours per query, nearest first, owned by the caller. `k` is from 1 to the number of points, and the
 * queries have the points' form. Ties fall in a fixed order that is unrelated to the order of the rows. */
PtNeighbour *pt_neighbours_find(const PtNeighbours *neighbours, const PtDataset *queries, uint32_t k, unsigned threads);
