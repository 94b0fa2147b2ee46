/* The default learner for users' tables: a weighted mean, in log-odds, of boosted trees and a logistic regression. */
#pragma once

#include "learn/blend/views.h"
#include "learn/ensemble.h"

typedef struct {
    PtViews *views;
    PtLinear *linear;
    PtEnsemble *trees;
    float tree_share; /* from 0 to 1 */
} PtBlend;

void *pt_blend_fit(const PtDataset *train, const PtParams *params, const PtFitOptions *options, GError **error);
void pt_blend_free(PtBlend *blend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBlend, pt_blend_free)
