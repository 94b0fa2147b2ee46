/* How well a model does on a table, beside always guessing the commonest class; and how far the table has drifted. */
#pragma once

#include "base/page/page.h"
#include "learn/tabular/pipeline.h"

/* NAN where it has no meaning. With many classes, areas are the mean of each class against the rest. */
typedef struct {
    PtConfusion *confusion;
    double roc_auc, pr_auc, log_loss, brier, calibration_error;
} PtQuality;

enum {
    PT_CALIBRATION_BINS = 10
};

typedef struct {
    const PtPipeline *pipeline;
    size_t n_rows;
    GArray *spreads; /* a PtSpread for each of the pipeline's */

    bool labelled; /* otherwise nothing below is set */
    PtQuality model, baseline;
    PtCalibrationBin bins[PT_CALIBRATION_BINS]; /* of class 1; with many classes, of the likeliest */
    PtCurve *curve;                             /* two classes only */
    double wanted_precision, wanted_recall;     /* for the caller to set; 0 for none */
} PtEvaluation;

/* Borrows `pipeline`. */
PtEvaluation *pt_evaluation_new(const PtPipeline *pipeline, const PtExamples *examples, GError **error);
void pt_evaluation_free(PtEvaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtEvaluation, pt_evaluation_free)

/* Writes the evaluation to `out`, and its plots to `page` unless that is NULL. */
void pt_evaluation_write(const void *result, PtOutput *out, PtPage *page);
