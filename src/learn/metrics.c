#include "learn/metrics.h"

#include "learn/sort.h"

#include <math.h>

#define SMALLEST_PROBABILITY 1e-7

PtCurve *pt_curve_new(PtScored scored)
{
    g_autofree PtKeyed *order = g_new(PtKeyed, scored.count + 1);
    size_t count = 0;
    for (size_t row = 0; row < scored.count; row++) {
        float score = isnan(scored.scores[row]) ? -INFINITY : scored.scores[row];
        if (pt_scored_weight(scored, row) > 0)
            order[count++] = (PtKeyed){~pt_float_key(score), (uint32_t)row};
    }
    pt_sort_keyed(order, count);

    PtCurve *curve = g_malloc0(sizeof *curve + (count + 1) * sizeof *curve->points);
    curve->points[curve->count++].threshold = INFINITY;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = order[i].payload;
        *(scored.labels[row] ? &curve->positives : &curve->negatives) += pt_scored_weight(scored, row);
        if (i + 1 == count || order[i + 1].key != order[i].key)
            curve->points[curve->count++] = (PtCurvePoint){.threshold = pt_key_float(~order[i].key),
                                                           .true_positives = curve->positives,
                                                           .false_positives = curve->negatives};
    }
    for (PtCurvePoint *point = curve->points; point < curve->points + curve->count; point++) {
        point->precision = pt_ratio(point->true_positives, point->true_positives + point->false_positives);
        point->recall = pt_ratio(point->true_positives, curve->positives);
        point->false_alarms = pt_ratio(point->false_positives, curve->negatives);
    }
    return curve;
}

/* The first, and so the strictest, of the points with the highest merit. */
static PtCurvePoint best_point(const PtCurve *curve, double (*merit)(const PtCurve *, const PtCurvePoint *, double),
                               double demand)
{
    const PtCurvePoint *best = curve->points;
    double highest = merit(curve, best, demand);
    for (const PtCurvePoint *point = curve->points; point < curve->points + curve->count; point++) {
        double value = merit(curve, point, demand);
        if (value > highest) {
            highest = value;
            best = point;
        }
    }
    return *best;
}

static double recall_given_precision(G_GNUC_UNUSED const PtCurve *curve, const PtCurvePoint *point, double precision)
{
    return point->precision >= precision ? point->recall : 0;
}

static double precision_given_recall(G_GNUC_UNUSED const PtCurve *curve, const PtCurvePoint *point, double recall)
{
    return point->recall >= recall ? point->precision : 0;
}

static double mcc_at(const PtCurve *curve, const PtCurvePoint *point, G_GNUC_UNUSED double demand)
{
    return pt_mcc(point->true_positives, point->false_positives, curve->positives - point->true_positives,
                  curve->negatives - point->false_positives);
}

static double f1_at(G_GNUC_UNUSED const PtCurve *curve, const PtCurvePoint *point, G_GNUC_UNUSED double demand)
{
    return pt_ratio(2 * point->precision * point->recall, point->precision + point->recall);
}

PtCurvePoint pt_curve_at_precision(const PtCurve *curve, double precision)
{
    return best_point(curve, recall_given_precision, precision);
}

PtCurvePoint pt_curve_at_recall(const PtCurve *curve, double recall)
{
    return best_point(curve, precision_given_recall, recall);
}

PtCurvePoint pt_curve_best_mcc(const PtCurve *curve)
{
    return best_point(curve, mcc_at, 0);
}

PtCurvePoint pt_curve_best_f1(const PtCurve *curve)
{
    return best_point(curve, f1_at, 0);
}

double pt_roc_auc(PtScored scored)
{
    g_autoptr(PtCurve) curve = pt_curve_new(scored);
    double area = 0;
    for (const PtCurvePoint *point = curve->points + 1; point < curve->points + curve->count; point++)
        area += (point->false_alarms - point[-1].false_alarms) * (point->recall + point[-1].recall) / 2;
    return curve->positives > 0 && curve->negatives > 0 ? area : NAN;
}

double pt_pr_auc(PtScored scored)
{
    g_autoptr(PtCurve) curve = pt_curve_new(scored);
    double area = 0;
    for (const PtCurvePoint *point = curve->points + 1; point < curve->points + curve->count; point++)
        area += (point->recall - point[-1].recall) * point->precision;
    return curve->positives > 0 && curve->negatives > 0 ? area : NAN;
}

static double probability_of(PtScored scored, size_t row)
{
    return fmin(fmax(scored.scores[row], 0), 1);
}

/* `cost` takes the probability that was given to the true class. */
static double mean_cost(PtScored scored, double (*cost)(double))
{
    double sum = 0, total = 0;
    for (size_t row = 0; row < scored.count; row++) {
        double probability = probability_of(scored, row);
        sum += pt_scored_weight(scored, row) * cost(scored.labels[row] ? probability : 1 - probability);
        total += pt_scored_weight(scored, row);
    }
    return pt_ratio(sum, total);
}

static double surprise(double probability)
{
    return -log(MAX(probability, SMALLEST_PROBABILITY));
}

static double squared_miss(double probability)
{
    return (1 - probability) * (1 - probability);
}

double pt_log_loss(PtScored scored)
{
    return mean_cost(scored, surprise);
}

double pt_brier(PtScored scored)
{
    return mean_cost(scored, squared_miss);
}

double pt_calibration_bins(PtScored scored, PtCalibrationBin *bins, unsigned n_bins)
{
    memset(bins, 0, n_bins * sizeof *bins);
    for (size_t row = 0; row < scored.count; row++) {
        double probability = probability_of(scored, row), weight = pt_scored_weight(scored, row);
        PtCalibrationBin *bin = &bins[MIN((unsigned)(probability * n_bins), n_bins - 1)];
        bin->weight += weight;
        bin->predicted += weight * probability;
        bin->observed += scored.labels[row] ? weight : 0;
    }
    double miss = 0, total = 0;
    for (PtCalibrationBin *bin = bins; bin < bins + n_bins; bin++) {
        miss += fabs(bin->predicted - bin->observed);
        total += bin->weight;
        bin->predicted = pt_ratio(bin->predicted, bin->weight);
        bin->observed = pt_ratio(bin->observed, bin->weight);
    }
    return pt_ratio(miss, total);
}
