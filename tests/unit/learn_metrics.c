/* Expected values are scikit-learn's and SciPy's. */
#include "harness.h"
#include "learn/calibration.h"
#include "learn/random.h"

#include <math.h>

#define assert_near(actual, expected) g_assert_cmpfloat_with_epsilon(actual, expected, 1e-5)

static const float scores[] = {0.1F, 0.4F, 0.35F, 0.8F, 0.8F, 0.2F, 0.6F, 0.4F, 0.9F, 0.05F};
static const uint32_t labels[] = {0, 0, 1, 1, 0, 0, 1, 1, 1, 0};
static const PtScored scored = {scores, labels, NULL, 10};

PT_TEST(areas_and_losses)
{
    assert_near(pt_roc_auc(scored), 0.8);
    assert_near(pt_roc_auc((PtScored){scores, labels, (float[]){1, 2, 1, 1, 1, 3, 1, 1, 2, 1}, 10}), 0.864583);
    assert_near(pt_pr_auc(scored), 0.759524);
    assert_near(pt_log_loss(scored), 0.530550);
    assert_near(pt_brier(scored), 0.1845);
    g_assert_true(isnan(pt_roc_auc((PtScored){scores, labels, NULL, 2})));
}

PT_TEST(thresholds_meet_their_demand)
{
    g_autoptr(PtCurve) curve = pt_curve_new(scored);
    g_assert_cmpfloat(pt_curve_at_precision(curve, 0.75).threshold, ==, 0.6F);
    g_assert_cmpfloat(pt_curve_at_recall(curve, 0.8).threshold, ==, 0.35F);
    g_assert_cmpfloat(pt_curve_best_mcc(curve).threshold, ==, 0.35F);
    g_assert_cmpfloat(pt_curve_best_f1(curve).threshold, ==, 0.35F);
    g_autoptr(PtCurve) hopeless = pt_curve_new((PtScored){scores, labels, NULL, 3});
    g_assert_true(isinf(pt_curve_at_precision(hopeless, 0.9).threshold));
}

PT_TEST(confusion_of_three_classes)
{
    const double counts[] = {5, 1, 0, 2, 3, 1, 0, 2, 6};
    g_autoptr(PtConfusion) confusion = pt_confusion_new(3);
    for (uint32_t i = 0; i < 9; i++)
        pt_confusion_add(confusion, i / 3, i % 3, counts[i]);
    assert_near(pt_confusion_class(confusion, 0).precision, 5.0 / 7);
    assert_near(pt_confusion_macro(confusion).recall, 0.694444);
    assert_near(pt_confusion_macro(confusion).f1, 0.689744);
    assert_near(pt_confusion_weighted(confusion).precision, 0.707143);
    assert_near(pt_confusion_accuracy(confusion), 0.7);
    assert_near(pt_confusion_mcc(confusion), 0.550947);
    assert_near(pt_confusion_gmean(confusion), 0.678604);
    assert_near(pt_mcc(6, 1, 2, 3), 0.478091);
    assert_near(pt_mcc(0, 0, 2, 3), 0);
}

PT_TEST(calibration_bins)
{
    PtCalibrationBin bins[2];
    assert_near(pt_calibration_bins(scored, bins, 2), 0.06);
    assert_near(bins[1].predicted, 0.775);
    assert_near(bins[1].observed, 0.75);
}

PT_TEST(paired_intervals)
{
    const double first[] = {0.8, 0.82, 0.79, 0.85, 0.81, 0.84}, second[] = {0.78, 0.81, 0.8, 0.8, 0.79, 0.8};
    PtInterval interval = pt_paired_interval(first, second, 6, 0);
    assert_near(interval.low, -0.000760);
    assert_near(interval.high, 0.044093);

    float good[400], noise[400];
    uint32_t truth[400];
    PtRandom random = pt_random(1, 0);
    for (uint32_t i = 0; i < 400; i++) {
        truth[i] = i % 2;
        noise[i] = (float)pt_random_normal(&random);
        good[i] = noise[i] + (float)truth[i];
    }
    interval = pt_paired_bootstrap(pt_roc_auc, (PtScored){good, truth, NULL, 400}, noise, 200, 1);
    g_assert_true(0.2 < interval.low && interval.low < interval.estimate && interval.estimate < interval.high);
}

static PtCalibration *fit_and_reload(PtCalibrationMethod method)
{
    g_autoptr(PtCalibration) fitted = pt_calibration_fit(method, scored);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    pt_calibration_save(fitted, bytes);
    PtReader in = pt_reader(bytes->data, bytes->len);
    return pt_calibration_load(&in);
}

PT_TEST(platt_calibration)
{
    g_autoptr(PtCalibration) platt = fit_and_reload(PT_CALIBRATION_PLATT);
    assert_near(pt_calibration_apply(platt, 0), 0.216104);
    assert_near(pt_calibration_apply(platt, 1), 0.821312);
}

PT_TEST(isotonic_calibration)
{
    g_autoptr(PtCalibration) isotonic = fit_and_reload(PT_CALIBRATION_ISOTONIC);
    const float expected[][2] = {{0, 0}, {0.3F, 0.444444F}, {0.5F, 0.666667F}, {0.85F, 0.833333F}, {1, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_near(pt_calibration_apply(isotonic, expected[i][0]), expected[i][1]);
}
