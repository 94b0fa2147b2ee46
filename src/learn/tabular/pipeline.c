/* Applies a fitted pipeline. */
#include "learn/tabular/pipeline.h"

PtPipeline *pt_pipeline_new(void)
{
    PtPipeline *pipeline = g_new0(PtPipeline, 1);
    pipeline->calibrations = g_ptr_array_new_with_free_func((GDestroyNotify)pt_calibration_free);
    pipeline->spreads = g_array_new(FALSE, FALSE, sizeof(PtSpread));
    pipeline->threshold = 0.5F;
    pipeline->trial.auc = NAN;
    return pipeline;
}

void pt_pipeline_free(PtPipeline *pipeline)
{
    if (!pipeline)
        return;
    g_free(pipeline->label);
    pt_classes_unref(pipeline->classes);
    g_strfreev(pipeline->derive);
    pt_encoder_free(pipeline->encoder);
    pt_classifier_free(pipeline->classifier);
    pt_classifier_free(pipeline->outline);
    g_ptr_array_unref(pipeline->calibrations);
    g_array_unref(pipeline->spreads);
    g_free(pipeline->shares);
    g_free(pipeline->params);
    g_free(pipeline->resampler);
    g_free(pipeline->transfer);
    g_free(pipeline);
}

static GStrv list_inputs(const PtEncoder *encoder, PtColumnKind from, PtColumnKind to)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (unsigned i = 0; i < encoder->inputs->len; i++)
        if (pt_encoder_input(encoder, i)->kind >= from && pt_encoder_input(encoder, i)->kind <= to)
            g_strv_builder_add(names, pt_encoder_input(encoder, i)->name);
    return g_strv_builder_end(names);
}

PtExamples *pt_pipeline_read(const PtPipeline *pipeline, PtTableReader *reader, const PtTableRules *rules,
                             bool labelled, GError **error)
{
    g_auto(GStrv) features = list_inputs(pipeline->encoder, PT_KIND_NUMBER, PT_KIND_TEXT);
    g_auto(GStrv) texts = list_inputs(pipeline->encoder, PT_KIND_ORDINAL, PT_KIND_TEXT);
    g_auto(GStrv) dates = list_inputs(pipeline->encoder, PT_KIND_DATE, PT_KIND_DATE);
    PtTableRules own = {.label = labelled ? pipeline->label : NULL,
                        .where = rules->where,
                        .derive = (const char *const *)pipeline->derive,
                        .features = (const char *const *)features,
                        .ignore = rules->keep,
                        .categories = (const char *const *)texts,
                        .dates = (const char *const *)dates,
                        .reading = rules->reading,
                        .threads = rules->threads};
    PtExamples *examples = pt_examples_read(reader, &own, pipeline->classes, error);
    if (examples)
        examples->rules.features = examples->rules.categories = examples->rules.dates = NULL;
    return examples;
}

void pt_pipeline_calibrate(const PtPipeline *pipeline, float *outputs, size_t n_rows)
{
    uint32_t width = pipeline->calibrations->len;
    for (float *row = outputs; row < outputs + n_rows * width; row += width) {
        float total = 0;
        for (uint32_t i = 0; i < width; i++) {
            const PtCalibration *calibration = pipeline->calibrations->pdata[i];
            total += row[i] = calibration ? pt_calibration_apply(calibration, row[i]) : row[i];
        }
        for (uint32_t i = 0; width > 1 && total > 0 && i < width; i++)
            row[i] /= total;
    }
}

float *pt_pipeline_predict_encoded(const PtPipeline *pipeline, const PtDataset *data, unsigned threads)
{
    float *outputs = pt_classifier_predict_batch(pipeline->classifier, data, threads);
    pt_pipeline_calibrate(pipeline, outputs, data->n_rows);
    return outputs;
}

float *pt_pipeline_predict(const PtPipeline *pipeline, const PtTable *table, PtRowList rows, unsigned threads,
                           GError **error)
{
    g_autoptr(PtDataset) data = pt_encoder_apply(pipeline->encoder, table, rows, threads, error);
    return data ? pt_pipeline_predict_encoded(pipeline, data, threads) : NULL;
}

uint32_t pt_pipeline_decide(const PtPipeline *pipeline, const float *outputs)
{
    uint32_t n_classes = pipeline->classes->names->len, best = 0;
    if (n_classes == 2)
        return *outputs >= pipeline->threshold;
    if (pipeline->balanced)
        return pt_balanced_choice(outputs, pipeline->shares, n_classes);
    for (uint32_t label = 1; label < n_classes; label++)
        best = outputs[label] > outputs[best] ? label : best;
    return best;
}

PtScored pt_outputs_of_class(const float *outputs, const uint32_t *labels, size_t n_rows, uint32_t n_classes,
                             uint32_t label)
{
    float *scores = g_new(float, n_rows + 1);
    uint32_t *members = g_new(uint32_t, n_rows + 1);
    for (size_t row = 0; row < n_rows; row++) {
        scores[row] = pt_outputs_probability(outputs + row * pt_output_count(n_classes), n_classes, label);
        members[row] = labels[row] == label;
    }
    return (PtScored){scores, members, NULL, n_rows};
}

void pt_scored_clear(PtScored *scored)
{
    g_free((void *)scored->scores);
    g_free((void *)scored->labels);
}

double pt_outputs_auc(const float *outputs, const uint32_t *labels, size_t n_rows, uint32_t n_classes)
{
    double sum = 0, count = 0;
    for (uint32_t label = n_classes == 2; label < n_classes; label++) {
        g_auto(PtScored) scored = pt_outputs_of_class(outputs, labels, n_rows, n_classes, label);
        double auc = pt_roc_auc(scored);
        sum += isnan(auc) ? 0 : auc;
        count += !isnan(auc);
    }
    return pt_ratio_or_nan(sum, count);
}
