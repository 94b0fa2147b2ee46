/* Training rows as a linear learner wants them: only the columns in use, without missing values, centred when dense,
 * and scaled so that the loss curves about equally along each. Weights found for it are mapped back exactly. */
#pragma once

#include "learn/linear.h"

typedef struct {
    PtDataset *rows;        /* its features are the columns in use; dense ones are padded to whole vectors */
    uint32_t *features;     /* per column, the feature of the original */
    double *means, *scales; /* per column: value = (original - mean) * scale */
    double total_weight;
    uint32_t n_original;
} PtDesign;

/* Drops features that are not zero in fewer than `min_count` rows. The scale allows for a loss whose second
 * derivative is `curvature` per row, under an L2 penalty of `l2`. */
PtDesign *pt_design_new(const PtDataset *train, uint32_t min_count, double curvature, double l2);
void pt_design_free(PtDesign *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtDesign, pt_design_free)

/* For `count` rows from `first`: each one's product with `weights`, and the sum of each times its scale. */
void pt_design_multiply(const PtDesign *design, size_t first, size_t count, const double *weights, double *products);
void pt_design_accumulate(const PtDesign *design, size_t first, size_t count, const double *scales, double *sums);

/* The model over the original features, from one weight per column. */
PtLinear *pt_design_model(const PtDesign *design, const double *weights, double bias);
