/* Minimises a smooth convex function plus an L1 penalty. */
#pragma once

#include "learn/learner.h"

typedef struct {
    size_t size;
    /* Returns the smooth part's value at `point` and fills its gradient. */
    double (*evaluate)(const double *point, double *gradient, void *data);
    void *data;
    const double *l1; /* the penalty per coordinate, or NULL */
    unsigned iterations;
    double tolerance;            /* stop when the gradient's length has shrunk to this share of the first one */
    const PtFitOptions *options; /* for progress */
} PtMinimization;

/* Moves `point` from the start to the minimum. */
void pt_minimize(const PtMinimization *problem, double *point);
