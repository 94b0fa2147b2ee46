/* The mean of two margins: a logistic model on the features' logarithms, which carries over well to sizes that it has
 * not seen, and boosted trees, which find what depends on what. */
#include "changes/risk/model.h"

#include "base/embedded.h"
#include "learn/ensemble.h"
#include "learn/linear.h"
#include "learn/model_file.h"

#include <xxhash.h>

#define KIND "risk"
#define LINE_PARAMS "l2=100"
#define TREE_PARAMS "trees=250 learning_rate=0.04 leaves=12 min_leaf=100 l2=30 feature_share=0.3 row_share=0.7"
/* Every so many changes are learnt without their message, as staged changes come. */
#define MESSAGELESS_EVERY 8

struct PtRiskModel {
    PtClassifier *line, *trees;
    float means[PT_RISK_FEATURE_COUNT]; /* of the logarithms */
    float slope, bias;                  /* turn the mean margin into the odds of any blame, named or inferred */
    uint64_t digest;
};

void pt_risk_model_free(PtRiskModel *model)
{
    if (!model)
        return;
    pt_classifier_free(model->line);
    pt_classifier_free(model->trees);
    g_free(model);
}

uint64_t pt_risk_model_digest(const PtRiskModel *model)
{
    return model->digest;
}

static PtRow row_of(const float *values)
{
    return pt_row_dense(values, PT_RISK_FEATURE_COUNT);
}

static PtRow centred(const PtRiskModel *model, const float *values, float *scratch)
{
    for (unsigned i = 0; i < PT_RISK_FEATURE_COUNT; i++)
        scratch[i] = isnan(values[i]) ? 0 : pt_signed_log(values[i]) - model->means[i];
    return row_of(scratch);
}

float pt_risk_model_margin(const PtRiskModel *model, const float *values)
{
    float scratch[PT_RISK_FEATURE_COUNT];
    float line = pt_linear_margin(pt_classifier_linear(model->line), centred(model, values, scratch));
    return model->bias +
           model->slope * (line + pt_ensemble_score(pt_classifier_ensemble(model->trees), row_of(values))) / 2;
}

void pt_risk_model_pushes(const PtRiskModel *model, const float *values, float *pushes)
{
    float scratch[PT_RISK_FEATURE_COUNT];
    centred(model, values, scratch);
    pt_classifier_contributions(model->trees, row_of(values), 1, pushes);
    for (unsigned i = 0; i < PT_RISK_FEATURE_COUNT; i++)
        pushes[i] = model->slope * (pushes[i] + scratch[i] * pt_classifier_linear(model->line)->weights[i]) / 2;
}

PtRiskModel *pt_risk_model_load(const char *const *paths, GError **error)
{
    g_autoptr(GBytes) built_in = pt_embedded_bytes("models/risk.model");
    g_autoptr(PtModelFile) file = pt_model_file_pick(KIND, paths, built_in, error);
    if (!file)
        return NULL;
    g_autoptr(PtRiskModel) model = g_new0(PtRiskModel, 1);
    model->line = pt_model_file_classifier(file, "line", PT_RISK_FEATURE_COUNT, error);
    model->trees = model->line ? pt_model_file_classifier(file, "trees", PT_RISK_FEATURE_COUNT, error) : NULL;
    if (!model->trees)
        return NULL;
    PtReader trees = pt_model_file_section(file, "trees");
    model->digest = XXH3_64bits(trees.at, pt_reader_left(&trees));
    PtReader in = pt_model_file_section(file, "scales");
    model->slope = pt_get_f32(&in);
    model->bias = pt_get_f32(&in);
    float sum = model->slope + model->bias;
    for (unsigned i = 0; i < PT_RISK_FEATURE_COUNT; i++)
        sum += model->means[i] = pt_get_f32(&in);
    if (!isfinite(sum) || !pt_classifier_linear(model->line) || !pt_classifier_ensemble(model->trees))
        pt_reader_fail(&in);
    return pt_model_file_check(file, "scales", &in, error) ? g_steal_pointer(&model) : NULL;
}

bool pt_risk_model_save(const PtRiskModel *model, const char *path, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    pt_classifier_save(model->line, pt_model_file_add(file, "line"));
    pt_classifier_save(model->trees, pt_model_file_add(file, "trees"));
    GByteArray *out = pt_model_file_add(file, "scales");
    pt_put_f32(out, model->slope);
    pt_put_f32(out, model->bias);
    for (unsigned i = 0; i < PT_RISK_FEATURE_COUNT; i++)
        pt_put_f32(out, model->means[i]);
    return pt_model_file_save(file, path, error);
}

static void add_stream(PtDataset *rows, const PtChangeStream *stream, double wait)
{
    uint32_t settled = pt_stream_settled(stream, stream->count, wait);
    for (uint32_t i = 0; i < settled; i++) {
        float values[PT_RISK_FEATURE_COUNT];
        memcpy(values, pt_stream_row(stream, i).values, sizeof values);
        if (i % MESSAGELESS_EVERY == 0)
            pt_risk_forget_message(values);
        bool blamed = stream->changes[i].blamed_from != PT_NEVER;
        float weight = stream->changes[i].named_from != PT_NEVER ? 1 : PT_INFERRED_WEIGHT;
        pt_dataset_add(rows, row_of(values), blamed, blamed ? weight : pt_stream_maturity(stream, stream->count, i));
    }
}

static PtDataset *centre_rows(PtRiskModel *model, const PtDataset *rows)
{
    for (unsigned feature = 0; feature < PT_RISK_FEATURE_COUNT; feature++) {
        double sum = 0;
        double count = 0;
        for (size_t i = 0; i < rows->n_rows; i++) {
            float value = pt_dataset_row(rows, i).values[feature];
            sum += isnan(value) ? 0 : pt_signed_log(value);
            count += !isnan(value);
        }
        model->means[feature] = count > 0 ? (float)(sum / count) : 0;
    }
    PtDataset *logarithms = pt_dataset_new_dense(PT_RISK_FEATURE_COUNT);
    float scratch[PT_RISK_FEATURE_COUNT];
    for (size_t i = 0; i < rows->n_rows; i++)
        pt_dataset_add(logarithms, centred(model, pt_dataset_row(rows, i).values, scratch), rows->labels[i],
                       rows->weights[i]);
    return logarithms;
}

static bool calibrate(PtRiskModel *model, const PtDataset *rows, GError **error)
{
    g_autoptr(PtDataset) margins = pt_dataset_new_dense(1);
    model->slope = 1;
    for (size_t i = 0; i < rows->n_rows; i++) {
        float margin = pt_risk_model_margin(model, pt_dataset_row(rows, i).values);
        pt_dataset_add(margins, pt_row_dense(&margin, 1), rows->labels[i], rows->labels[i] ? 1 : rows->weights[i]);
    }
    g_autoptr(PtClassifier) line =
        pt_classifier_fit(&pt_learner_logistic, margins, &(PtFitOptions){.threads = 1}, error);
    if (!line)
        return false;
    model->slope = pt_classifier_linear(line)->weights[0];
    model->bias = pt_classifier_linear(line)->bias;
    return true;
}

PtRiskModel *pt_risk_model_fit(const GPtrArray *streams, double wait, const PtFitOptions *options, GError **error)
{
    g_autoptr(PtDataset) rows = pt_dataset_new_dense(PT_RISK_FEATURE_COUNT);
    for (guint i = 0; i < streams->len; i++)
        add_stream(rows, streams->pdata[i], wait);
    double weights[2];
    pt_dataset_class_weights(rows, weights);
    if (weights[0] == 0 || weights[1] == 0) {
        pt_error_set(error, PT_ERROR_INPUT,
                     "training needs commits older than the waiting time, some blamed by a fix and some not");
        return NULL;
    }
    g_autoptr(PtRiskModel) model = g_new0(PtRiskModel, 1);
    g_autoptr(PtDataset) logarithms = centre_rows(model, rows);
    PtFitOptions fit = *options;
    fit.params = LINE_PARAMS;
    model->line = pt_classifier_fit(&pt_learner_logistic, logarithms, &fit, error);
    fit.params = TREE_PARAMS;
    fit.monotone = pt_risk_feature_directions;
    model->trees = model->line ? pt_classifier_fit(&pt_learner_boosting, rows, &fit, error) : NULL;
    return model->trees && calibrate(model, rows, error) ? g_steal_pointer(&model) : NULL;
}
