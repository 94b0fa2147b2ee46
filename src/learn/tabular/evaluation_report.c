#include "base/units.h"
#include "learn/sort.h"
#include "learn/tabular/evaluation.h"

enum {
    MOST_BARS = 20
};

static void write_metrics(const PtEvaluation *evaluation, PtOutput *out)
{
    static const char *const names[] = {"roc_auc",  "pr_auc",      "mcc",      "g_mean", "accuracy",
                                        "macro_f1", "weighted_f1", "log_loss", "brier",  "calibration_error"};
    pt_output_table(out, "metrics", PT_NAMES("metric", "model", "baseline"));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        pt_output_text(out, names[i]);
        for (int side = 0; side < 2; side++) {
            const PtQuality *quality = side ? &evaluation->baseline : &evaluation->model;
            const PtConfusion *confusion = quality->confusion;
            const double values[] = {quality->roc_auc,
                                     quality->pr_auc,
                                     pt_confusion_mcc(confusion),
                                     pt_confusion_gmean(confusion),
                                     pt_confusion_accuracy(confusion),
                                     pt_confusion_macro(confusion).f1,
                                     pt_confusion_weighted(confusion).f1,
                                     quality->log_loss,
                                     quality->brier,
                                     quality->calibration_error};
            pt_output_number(out, values[i], 3);
        }
    }
    pt_output_note(out, "The baseline always guesses the commonest class of the training rows.");
}

static PtClassScores scores_of(const PtConfusion *confusion, uint32_t line)
{
    if (line < confusion->n_classes)
        return pt_confusion_class(confusion, line);
    return line == confusion->n_classes ? pt_confusion_macro(confusion) : pt_confusion_weighted(confusion);
}

static void write_classes(const PtEvaluation *evaluation, PtOutput *out)
{
    const PtClasses *classes = evaluation->pipeline->classes;
    uint32_t count = classes->names->len;
    pt_output_table(out, "classes", PT_NAMES("class", "precision", "recall", "f1", "baseline_f1", "rows"));
    for (uint32_t line = 0; line < count + 2; line++) {
        PtClassScores scores = scores_of(evaluation->model.confusion, line);
        pt_output_text(out, line < count    ? pt_class_name(classes, line)
                            : line == count ? "macro mean"
                                            : "weighted mean");
        pt_output_number(out, scores.precision, 3);
        pt_output_number(out, scores.recall, 3);
        pt_output_number(out, scores.f1, 3);
        pt_output_number(out, scores_of(evaluation->baseline.confusion, line).f1, 3);
        pt_output_int(out, line < count ? (int64_t)scores.support : (int64_t)evaluation->n_rows);
    }
}

static void write_confusion(const PtEvaluation *evaluation, PtOutput *out)
{
    const PtClasses *classes = evaluation->pipeline->classes;
    uint32_t count = classes->names->len;
    g_auto(GStrv) names = g_new0(char *, count + 2);
    names[0] = g_strdup("actual");
    for (uint32_t label = 0; label < count; label++)
        names[label + 1] = g_strconcat("predicted_", pt_class_name(classes, label), NULL);
    pt_output_table(out, "confusion", (const char *const *)names);
    for (uint32_t cell = 0; cell < count * count; cell++) {
        if (cell % count == 0)
            pt_output_text(out, pt_class_name(classes, cell / count));
        pt_output_int(out, (int64_t)evaluation->model.confusion->counts[cell]);
    }
}

static void write_point(PtOutput *out, const char *goal, double share, PtCurvePoint point)
{
    g_autofree char *name = g_strconcat(goal, share > 0 ? pt_share_format(share).text : "", NULL);
    bool met = isfinite(point.threshold);
    pt_output_text(out, name);
    pt_output_number(out, met ? point.threshold : NAN, 3);
    pt_output_number(out, met ? point.precision : (double)NAN, 3);
    pt_output_number(out, point.recall, 3);
    pt_output_number(out, point.false_alarms, 3);
}

static void write_thresholds(const PtEvaluation *evaluation, PtOutput *out)
{
    const PtCurve *curve = evaluation->curve;
    PtCurvePoint own = curve->points[0];
    for (size_t i = 1; i < curve->count && curve->points[i].threshold >= evaluation->pipeline->threshold; i++)
        own = curve->points[i];
    own.threshold = evaluation->pipeline->threshold;
    pt_output_table(out, "thresholds", PT_NAMES("goal", "threshold", "precision", "recall", "false_alarms"));
    write_point(out, "the model's", 0, own);
    write_point(out, "best F1", 0, pt_curve_best_f1(curve));
    write_point(out, "best MCC", 0, pt_curve_best_mcc(curve));
    if (evaluation->wanted_precision > 0)
        write_point(out, "precision ", evaluation->wanted_precision,
                    pt_curve_at_precision(curve, evaluation->wanted_precision));
    if (evaluation->wanted_recall > 0)
        write_point(out, "recall ", evaluation->wanted_recall, pt_curve_at_recall(curve, evaluation->wanted_recall));
}

static void write_calibration(const PtEvaluation *evaluation, PtOutput *out)
{
    pt_output_table(out, "calibration", PT_NAMES("predicted", "observed", "rows"));
    for (const PtCalibrationBin *bin = evaluation->bins; bin < evaluation->bins + PT_CALIBRATION_BINS; bin++) {
        if (bin->weight == 0)
            continue;
        pt_output_share(out, bin->predicted);
        pt_output_share(out, bin->observed);
        pt_output_int(out, (int64_t)bin->weight);
    }
}

static void draw_curve(PtPage *page, const char *title, const char *x_label, const char *y_label, PtSeries series,
                       double baseline_from, double baseline_to)
{
    const double ends[] = {0, 1}, levels[] = {baseline_from, baseline_to};
    series.name = "model";
    const PtSeries both[] = {
        series,
        {series.style == PT_SERIES_POINTS ? "perfect" : "baseline", PT_SERIES_BASELINE, 2, ends, levels, NULL, NULL}};
    pt_page_lines(page,
                  &(PtLineChart){title, NULL, {x_label, PT_UNIT_SHARE, 0, 1}, {y_label, PT_UNIT_SHARE, 0, 1}, both, 2});
}

static void draw_quality(const PtEvaluation *evaluation, PtPage *page)
{
    const PtCurve *curve = evaluation->curve;
    size_t count = MAX(curve ? curve->count : 0, PT_CALIBRATION_BINS);
    g_autofree double *x = g_new(double, 3 * count);
    double *y = x + count, *precisions = y + count;
    for (size_t i = 0; curve && i < curve->count; i++) {
        x[i] = curve->points[i].false_alarms;
        y[i] = curve->points[i].recall;
        precisions[i] = i ? curve->points[i].precision : (double)NAN;
    }
    if (curve) {
        double share = curve->positives / (curve->positives + curve->negatives);
        draw_curve(page, "ROC curve", "false alarms", "recall", (PtSeries){.count = curve->count, .x = x, .y = y}, 0,
                   1);
        draw_curve(page, "Precision and recall", "recall", "precision",
                   (PtSeries){.count = curve->count, .x = y, .y = precisions}, share, share);
    }
    for (size_t i = 0; i < PT_CALIBRATION_BINS; i++) {
        x[i] = evaluation->bins[i].predicted;
        y[i] = evaluation->bins[i].weight > 0 ? evaluation->bins[i].observed : (double)NAN;
    }
    draw_curve(page, "Calibration", "predicted", "observed",
               (PtSeries){.style = PT_SERIES_POINTS, .count = PT_CALIBRATION_BINS, .x = x, .y = y}, 0, 1);
    const GPtrArray *classes = evaluation->pipeline->classes->names;
    const char *const *names = (const char *const *)classes->pdata;
    pt_page_heat_map(page,
                     &(PtHeatMap){"Confusion matrix", "Rows are the actual classes, and columns the predicted ones.",
                                  classes->len, classes->len, names, names, evaluation->model.confusion->counts, 0});
}

static void write_middle(PtOutput *out, const PtInput *input, const PtSpread *spread)
{
    bool measured = input->kind == PT_KIND_NUMBER || input->kind == PT_KIND_TEXT;
    pt_output_number(out, measured ? spread->median : (double)NAN, spread->median == floor(spread->median) ? 0 : 2);
    pt_output_share(out, pt_ratio(spread->counts[spread->n_cuts + 1], spread->n_rows));
}

/* Dates are left out: in a newer table they always differ. */
static void write_drift(const PtEvaluation *evaluation, PtOutput *out, PtPage *page)
{
    const PtPipeline *pipeline = evaluation->pipeline;
    const PtSpread *before = (const PtSpread *)(void *)pipeline->spreads->data;
    const PtSpread *after = (const PtSpread *)(void *)evaluation->spreads->data;
    g_autofree PtKeyed *order = g_new(PtKeyed, evaluation->spreads->len + 1);
    size_t count = 0;
    bool same = evaluation->n_rows == pipeline->n_rows;
    for (uint32_t i = 0; i < evaluation->spreads->len; i++)
        if (pt_encoder_input(pipeline->encoder, i)->kind != PT_KIND_DATE)
            order[count++] = (PtKeyed){pt_float_key((float)-pt_spread_drift(&before[i], &after[i])), i};
    pt_sort_keyed(order, count);
    const char *labels[MOST_BARS];
    double drifts[MOST_BARS];
    pt_output_table(out, "drift",
                    PT_NAMES("column", "psi", "drift", "median_before", "missing_before", "median_now", "missing_now"));
    for (size_t rank = 0; rank < count; rank++) {
        const PtInput *input = pt_encoder_input(pipeline->encoder, order[rank].payload);
        double drift = fabsf(pt_key_float(order[rank].key));
        pt_output_text(out, input->name);
        pt_output_number(out, drift, 3);
        pt_output_text(out, drift >= PT_DRIFT_LARGE ? "large" : drift >= PT_DRIFT_MODERATE ? "moderate" : "none");
        write_middle(out, input, &before[order[rank].payload]);
        write_middle(out, input, &after[order[rank].payload]);
        same = same && drift < 1e-3;
        if (rank < MOST_BARS) {
            labels[rank] = input->name;
            drifts[rank] = drift;
        }
    }
    if (same && evaluation->labelled)
        pt_output_note(out,
                       "These look like the training rows. Only rows that the model never saw show how good it is.");
    if (page && count)
        pt_page_bars(page, &(PtBarChart){.title = "Drift from the training rows",
                                         .caption = "Population stability index: moderate from 0.1, large from 0.25.",
                                         .count = MIN(count, MOST_BARS),
                                         .labels = labels,
                                         .values = drifts});
}

void pt_evaluation_write(const void *result, PtOutput *out, PtPage *page)
{
    const PtEvaluation *evaluation = result;
    const PtPipeline *pipeline = evaluation->pipeline;
    const PtCurve *curve = evaluation->curve;
    pt_output_int(pt_output_field(out, "rows"), (int64_t)evaluation->n_rows);
    if (curve) {
        pt_output_text(pt_output_field(out, "positive"), pt_class_name(pipeline->classes, 1));
        pt_output_share(pt_output_field(out, "positive_share"), curve->positives / (double)evaluation->n_rows);
        pt_output_share(pt_output_field(out, "share_in_training"), pipeline->shares[1]);
    }
    if (evaluation->labelled) {
        write_metrics(evaluation, out);
        if (page)
            draw_quality(evaluation, page);
        write_classes(evaluation, out);
        if (curve)
            write_thresholds(evaluation, out);
    }
    if (evaluation->labelled && !page) {
        write_confusion(evaluation, out);
        write_calibration(evaluation, out);
    }
    if (!evaluation->labelled)
        pt_output_note(out, "No row has the label \"%s\", so only drift is measured.", pipeline->label);
    write_drift(evaluation, out, page);
}
