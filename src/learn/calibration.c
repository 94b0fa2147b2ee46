/* Platt's sigmoid (1999), with his softened targets, is a logistic regression on the score. The isotonic curve pools
 * adjacent violators, and runs straight between the ends of neighbouring pools. */
#include "learn/calibration.h"

#include "learn/linear.h"

#define GENTLEST_SLOPE 0.01F

typedef struct {
    float score, probability;
} Knot;

struct PtCalibration {
    PtCalibrationMethod method;
    float slope, offset;
    Knot *knots; /* scores never fall */
    size_t n_knots;
};

void pt_calibration_free(PtCalibration *calibration)
{
    if (!calibration)
        return;
    g_free(calibration->knots);
    g_free(calibration);
}

static float bounded(float score)
{
    return fminf(fmaxf(score, -1e30F), 1e30F);
}

static float sigmoid_input(PtCalibrationMethod method, float score)
{
    if (method == PT_CALIBRATION_PLATT)
        return bounded(score);
    float probability = fminf(fmaxf(score, 1e-6F), 1 - 1e-6F);
    return logf(probability / (1 - probability));
}

static void fit_sigmoid(PtCalibration *calibration, PtScored scored)
{
    double counts[2] = {0};
    for (size_t row = 0; row < scored.count; row++)
        counts[scored.labels[row] != 0] += pt_scored_weight(scored, row) > 0;
    double targets[2] = {1 / (counts[0] + 2), (counts[1] + 1) / (counts[1] + 2)};

    g_autoptr(PtDataset) rows = pt_dataset_new_dense(1);
    for (size_t row = 0; row < scored.count; row++) {
        float input = sigmoid_input(calibration->method, scored.scores[row]);
        double target = targets[scored.labels[row] != 0], weight = pt_scored_weight(scored, row);
        pt_dataset_add(rows, pt_row_dense(&input, 1), 1, (float)(weight * target));
        pt_dataset_add(rows, pt_row_dense(&input, 1), 0, (float)(weight * (1 - target)));
    }
    PtFitOptions options = {.params = "l2=0 tolerance=1e-7", .threads = 1};
    g_autoptr(PtClassifier) model = pt_classifier_fit(&pt_learner_logistic, rows, &options, NULL);
    calibration->slope = model ? pt_classifier_linear(model)->weights[0] : 1;
    calibration->offset = model ? pt_classifier_linear(model)->bias : 0;
}

typedef struct {
    float low, high;
    double positives, weight;
} Pool;

static void fit_isotonic(PtCalibration *calibration, PtScored scored)
{
    g_autoptr(PtCurve) curve = pt_curve_new(scored);
    g_autofree Pool *pools = g_new(Pool, curve->count);
    size_t count = 0;
    for (const PtCurvePoint *point = curve->points + curve->count - 1; point > curve->points; point--) {
        double positives = point->true_positives - point[-1].true_positives;
        Pool pool = {bounded(point->threshold), bounded(point->threshold), positives,
                     positives + (point->false_positives - point[-1].false_positives)};
        while (count > 0 && pools[count - 1].positives * pool.weight >= pool.positives * pools[count - 1].weight) {
            Pool lower = pools[--count];
            pool = (Pool){lower.low, pool.high, lower.positives + pool.positives, lower.weight + pool.weight};
        }
        pools[count++] = pool;
    }
    calibration->knots = g_new(Knot, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        float probability = (float)pt_ratio(pools[i].positives, pools[i].weight);
        calibration->knots[calibration->n_knots++] = (Knot){pools[i].low, probability};
        calibration->knots[calibration->n_knots++] = (Knot){pools[i].high, probability};
    }
}

PtCalibration *pt_calibration_fit(PtCalibrationMethod method, PtScored scored)
{
    PtCalibration *calibration = g_new0(PtCalibration, 1);
    calibration->method = method;
    if (method == PT_CALIBRATION_ISOTONIC)
        fit_isotonic(calibration, scored);
    else
        fit_sigmoid(calibration, scored);
    return calibration;
}

void pt_calibration_keep_rising(PtCalibration *calibration, double share)
{
    if (calibration->slope > 0)
        return;
    calibration->slope = GENTLEST_SLOPE;
    calibration->offset = (float)log(share / (1 - share));
}

float pt_calibration_apply(const PtCalibration *calibration, float score)
{
    if (calibration->method != PT_CALIBRATION_ISOTONIC)
        return pt_sigmoid(calibration->slope * sigmoid_input(calibration->method, score) + calibration->offset);
    if (calibration->n_knots == 0)
        return 0.5F;

    const Knot *low = calibration->knots, *high = low + calibration->n_knots - 1;
    if (!(score > low->score))
        return low->probability;
    if (score >= high->score)
        return high->probability;
    while (high - low > 1) {
        const Knot *middle = low + (high - low) / 2;
        *(middle->score <= score ? &low : &high) = middle;
    }
    return low->probability +
           (high->probability - low->probability) * (score - low->score) / (high->score - low->score);
}

void pt_calibration_save(const PtCalibration *calibration, GByteArray *out)
{
    pt_put_varint(out, calibration->method);
    pt_put_f32(out, calibration->slope);
    pt_put_f32(out, calibration->offset);
    pt_put_varint(out, calibration->n_knots);
    for (size_t i = 0; i < calibration->n_knots; i++) {
        pt_put_f32(out, calibration->knots[i].score);
        pt_put_f32(out, calibration->knots[i].probability);
    }
}

PtCalibration *pt_calibration_load(PtReader *in)
{
    g_autoptr(PtCalibration) calibration = g_new0(PtCalibration, 1);
    calibration->method = (PtCalibrationMethod)pt_get_index(in, PT_CALIBRATION_ISOTONIC + 1);
    calibration->slope = pt_get_f32(in);
    calibration->offset = pt_get_f32(in);
    calibration->n_knots = pt_get_count(in, 2 * sizeof(float));
    calibration->knots = g_new(Knot, calibration->n_knots + 1);
    bool sound = isfinite(calibration->slope) && isfinite(calibration->offset);
    for (size_t i = 0; i < calibration->n_knots; i++) {
        Knot *knot = &calibration->knots[i];
        knot->score = pt_get_f32(in);
        knot->probability = pt_get_f32(in);
        sound = sound && knot->score == bounded(knot->score) && (i == 0 || knot->score >= knot[-1].score) &&
                knot->probability >= 0 && knot->probability <= 1;
    }
    if (!sound)
        pt_reader_fail(in);
    return in->failed ? NULL : g_steal_pointer(&calibration);
}
