#include "learn/tabular/evaluation.h"

void pt_evaluation_free(PtEvaluation *evaluation)
{
    if (!evaluation)
        return;
    g_array_unref(evaluation->spreads);
    g_free(evaluation->model.confusion);
    g_free(evaluation->baseline.confusion);
    g_free(evaluation->curve);
    g_free(evaluation);
}

static uint32_t likeliest(const float *outputs, uint32_t n_classes)
{
    uint32_t best = 0;
    for (uint32_t label = 1; label < n_classes; label++)
        if (pt_outputs_probability(outputs, n_classes, label) > pt_outputs_probability(outputs, n_classes, best))
            best = label;
    return best;
}

/* Without a `pipeline`, each row gets its likeliest class. */
static PtQuality judge(const PtPipeline *pipeline, const float *outputs, const uint32_t *labels, size_t n_rows,
                       uint32_t n_classes, PtCalibrationBin *bins)
{
    PtQuality quality = {.confusion = pt_confusion_new(n_classes),
                         .roc_auc = pt_outputs_auc(outputs, labels, n_rows, n_classes)};
    g_autofree float *claims = g_new(float, n_rows);
    g_autofree uint32_t *truths = g_new(uint32_t, n_rows);
    for (size_t row = 0; row < n_rows; row++) {
        const float *own = outputs + row * pt_output_count(n_classes);
        uint32_t best = likeliest(own, n_classes), claimed = n_classes == 2 ? 1 : best;
        pt_confusion_add(quality.confusion, labels[row], pipeline ? pt_pipeline_decide(pipeline, own) : best, 1);
        quality.log_loss -= log(fmax(pt_outputs_probability(own, n_classes, labels[row]), 1e-7)) / (double)n_rows;
        claims[row] = pt_outputs_probability(own, n_classes, claimed);
        truths[row] = labels[row] == claimed;
    }
    quality.calibration_error =
        pt_calibration_bins((PtScored){claims, truths, NULL, n_rows}, bins, PT_CALIBRATION_BINS);
    double areas = 0;
    for (uint32_t label = n_classes == 2; label < n_classes; label++) {
        g_auto(PtScored) scored = pt_outputs_of_class(outputs, labels, n_rows, n_classes, label);
        double area = pt_pr_auc(scored);
        quality.pr_auc += isnan(area) ? 0 : area;
        areas += !isnan(area);
        quality.brier += pt_brier(scored);
    }
    quality.pr_auc = pt_ratio_or_nan(quality.pr_auc, areas);
    return quality;
}

static bool score(PtEvaluation *evaluation, const PtExamples *examples, GError **error)
{
    const PtPipeline *pipeline = evaluation->pipeline;
    PtRowList rows = pt_examples_rows(examples);
    g_autofree float *outputs = pt_pipeline_predict(pipeline, examples->table, rows, examples->rules.threads, error);
    if (!outputs)
        return false;
    uint32_t n_classes = pipeline->classes->names->len, width = pt_output_count(n_classes);
    g_autofree uint32_t *labels = pt_examples_labels(examples, rows);
    evaluation->model = judge(pipeline, outputs, labels, rows.count, n_classes, evaluation->bins);
    if (n_classes == 2)
        evaluation->curve = pt_curve_new((PtScored){outputs, labels, NULL, rows.count});
    for (size_t i = 0; i < rows.count * width; i++)
        outputs[i] = (float)pipeline->shares[n_classes == 2 ? 1 : i % width];
    PtCalibrationBin unused[PT_CALIBRATION_BINS];
    evaluation->baseline = judge(NULL, outputs, labels, rows.count, n_classes, unused);
    return true;
}

PtEvaluation *pt_evaluation_new(const PtPipeline *pipeline, const PtExamples *examples, GError **error)
{
    g_autoptr(PtEvaluation) evaluation = g_new0(PtEvaluation, 1);
    evaluation->pipeline = pipeline;
    evaluation->n_rows = examples->n_rows;
    evaluation->labelled = examples->labels != NULL;
    evaluation->spreads = g_array_new(FALSE, FALSE, sizeof(PtSpread));
    for (unsigned i = 0; i < pipeline->spreads->len; i++) {
        PtSpread spread;
        if (!pt_spread_measure(&spread, pt_encoder_input(pipeline->encoder, i), examples->table,
                               pt_examples_rows(examples), &g_array_index(pipeline->spreads, PtSpread, i), error))
            return NULL;
        g_array_append_val(evaluation->spreads, spread);
    }
    return !evaluation->labelled || score(evaluation, examples, error) ? g_steal_pointer(&evaluation) : NULL;
}
