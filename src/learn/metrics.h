/* How good predictions are. A ratio with nothing below the line is 0; an area without both classes is NaN. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline double pt_ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* For reports, where an unknown figure must not read as 0. */
static inline double pt_ratio_or_nan(double part, double whole)
{
    return whole > 0 ? part / whole : (double)NAN;
}

/* ---- Decisions ---- */

typedef struct {
    uint32_t n_classes;
    double counts[]; /* [actual * n_classes + predicted] */
} PtConfusion;

typedef struct {
    double precision, recall, f1;
    double support; /* the weight of rows that truly are of the class */
} PtClassScores;

PtConfusion *pt_confusion_new(uint32_t n_classes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtConfusion, g_free)
void pt_confusion_add(PtConfusion *confusion, uint32_t actual, uint32_t predicted, double weight);

PtClassScores pt_confusion_class(const PtConfusion *confusion, uint32_t label);
PtClassScores pt_confusion_macro(const PtConfusion *confusion);    /* mean over classes that occur or are predicted */
PtClassScores pt_confusion_weighted(const PtConfusion *confusion); /* mean by support */
double pt_confusion_accuracy(const PtConfusion *confusion);
double pt_confusion_mcc(const PtConfusion *confusion);
double pt_confusion_gmean(const PtConfusion *confusion); /* geometric mean of the recalls */

/* Matthews correlation from the four counts of a two-class problem. */
double pt_mcc(double true_positives, double false_positives, double false_negatives, double true_negatives);

/* ---- Scores of a two-class problem ---- */

typedef struct {
    const float *scores;    /* higher means class 1; NaN ranks lowest */
    const uint32_t *labels; /* 0 or 1 */
    const float *weights;   /* NULL for all 1 */
    size_t count;
} PtScored;

static inline double pt_scored_weight(PtScored scored, size_t row)
{
    return scored.weights ? (double)scored.weights[row] : 1;
}

/* What happens when rows with score >= threshold are called positive. */
typedef struct {
    float threshold;
    double true_positives, false_positives;
    double precision, recall, false_alarms; /* false_alarms is the share of negatives that are called positive */
} PtCurvePoint;

/* The ROC and precision-recall curves: "call nothing" at an infinite threshold, then each distinct score, falling. */
typedef struct {
    double positives, negatives;
    size_t count;
    PtCurvePoint points[];
} PtCurve;

PtCurve *pt_curve_new(PtScored scored);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCurve, g_free)

/* Each gives the best point that meets the demand, which may be "call nothing". */
PtCurvePoint pt_curve_at_precision(const PtCurve *curve, double precision);
PtCurvePoint pt_curve_at_recall(const PtCurve *curve, double recall);
PtCurvePoint pt_curve_best_mcc(const PtCurve *curve);
PtCurvePoint pt_curve_best_f1(const PtCurve *curve);

typedef double (*PtMetric)(PtScored scored);
double pt_roc_auc(PtScored scored);
double pt_pr_auc(PtScored scored); /* average precision */
double pt_log_loss(PtScored scored);
double pt_brier(PtScored scored);

typedef struct {
    double weight, predicted, observed; /* the bin's mean probability, and its share of class 1 */
} PtCalibrationBin;

/* Fills `n_bins` bins of equal width, and returns the expected calibration error. */
double pt_calibration_bins(PtScored scored, PtCalibrationBin *bins, unsigned n_bins);

/* ---- Is a difference real? Both give a 95% interval for first - second. ---- */

typedef struct {
    double estimate, low, high;
} PtInterval;

/* Student's t over paired figures. For folds that share training rows, `test_over_train` (1/(k-1) for k folds) widens
 * it as Nadeau and Bengio do; pass 0 for independent pairs. */
PtInterval pt_paired_interval(const double *first, const double *second, size_t count, double test_over_train);

/* A percentile bootstrap over rows, for two sets of scores on the same rows. */
PtInterval pt_paired_bootstrap(PtMetric metric, PtScored first, const float *second_scores, unsigned rounds,
                               uint64_t seed);
