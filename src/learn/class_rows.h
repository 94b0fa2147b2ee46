/* The rows of each class: what the resamplers start from. Rows of no weight are left out. */
#pragma once

#include "learn/dataset.h"

typedef struct {
    uint32_t n_classes, n_present;
    size_t smallest, largest; /* of the classes that have rows */
    size_t *starts;           /* per class, into `rows`, and the total last */
    uint32_t *rows;
} PtClassRows;

PtClassRows *pt_class_rows_new(const PtDataset *data);
void pt_class_rows_free(PtClassRows *classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtClassRows, pt_class_rows_free)

static inline size_t pt_class_size(const PtClassRows *classes, uint32_t label)
{
    return classes->starts[label + 1] - classes->starts[label];
}

static inline uint32_t *pt_class_members(const PtClassRows *classes, uint32_t label)
{
    return classes->rows + classes->starts[label];
}

/* The size that smaller classes grow to: `ratio` (0 for 1) of `size`, or less if many classes would make the rows
 * more than five times as many. */
size_t pt_class_growth_target(const PtClassRows *classes, size_t size, double ratio);

/* The rows whose entry in `kept` is true, in their order. */
PtDataset *pt_dataset_keep(const PtDataset *data, const bool *kept);
