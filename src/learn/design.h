/* Training rows as a linear learner wants them: only the columns in use, without missing values, centred when dense,
 * and scaled so that the loss curves about equally along each. Weights found for it are mapped back exactly. */
#pragma once

#include "learn/linear.h"

typedef struct {
    PtDataset *rows;        /* its features are the columns in use */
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

double pt_design_dot(PtRow row, const double *weights);
void pt_design_add(PtRow row, double scale, double *weights);

/* The model over the original features, from one weight per column. */
PtLinear *pt_design_model(const PtDesign *design, const double *weights, double bias);
