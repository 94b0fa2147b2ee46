/* Which columns a model leans on: by its own account (gain), and by what it loses when one is shuffled. */
#pragma once

#include "learn/tabular/drawing.h"

typedef struct {
    const PtInput *input;
    double gain;         /* a share of all; NAN if the learner cannot tell */
    double loss, spread; /* of ROC AUC: the mean over shuffles and their deviation; NAN without a table */
    char *strongest;     /* its categories or words that count most, or NULL */
} PtImportance;

typedef struct {
    const PtPipeline *pipeline;
    GArray *importances; /* of PtImportance, greatest first */
    bool shuffled;
    PtDrawing *drawing; /* for the caller to set; owned */
} PtInspection;

/* Borrows `pipeline`. `examples` may be NULL. */
PtInspection *pt_inspection_new(const PtPipeline *pipeline, const PtExamples *examples, uint64_t seed, GError **error);
void pt_inspection_free(PtInspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtInspection, pt_inspection_free)

/* Writes the inspection to `out`, and its plots to `page` unless that is NULL. */
void pt_inspection_write(const void *result, PtOutput *out, PtPage *page);
