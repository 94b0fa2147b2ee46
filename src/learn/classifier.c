/* What all learners share: checks on the input, and one-against-the-rest for those that know only two classes. */
#include "base/parallel.h"
#include "learn/learner.h"

#include <string.h>

enum {
    BATCH_ROWS = 512
};

static PtClassifier *classifier_new(const PtLearner *learner, uint32_t n_features, uint32_t n_classes)
{
    PtClassifier *model = g_new0(PtClassifier, 1);
    model->learner = learner;
    model->n_features = n_features;
    model->n_classes = n_classes;
    model->n_states = learner->multiclass ? 1 : pt_output_count(n_classes);
    model->states = g_new0(void *, model->n_states);
    return model;
}

PtClassifier *pt_classifier_new_take(const PtLearner *learner, void *state, uint32_t n_features)
{
    PtClassifier *model = classifier_new(learner, n_features, 2);
    model->states[0] = state;
    return model;
}

void pt_classifier_free(PtClassifier *model)
{
    if (!model)
        return;
    for (uint32_t i = 0; i < model->n_states; i++)
        if (model->states[i])
            model->learner->free(model->states[i]);
    g_free(model->states);
    g_free(model);
}

bool pt_learner_accepts_rows(const PtDataset *train, GError **error)
{
    if (train->n_classes > PT_MAX_CLASSES)
        return pt_fail(error, PT_ERROR_LIMIT, "the label has %u classes; the limit is %u", train->n_classes,
                       PT_MAX_CLASSES);
    if (train->n_rows > PT_MAX_ROWS)
        return pt_fail(error, PT_ERROR_LIMIT, "there are %zu rows to learn from; the limit is %u", train->n_rows,
                       PT_MAX_ROWS);
    bool weighty = false;
    for (size_t row = 0; row < train->n_rows; row++) {
        g_assert(train->labels[row] < train->n_classes);
        if (!(train->weights[row] >= 0 && train->weights[row] <= 1e18F))
            return pt_fail(error, PT_ERROR_INPUT, "row %zu has weight %g; weights run from 0 to 1e18", row + 1,
                           train->weights[row]);
        weighty = weighty || train->weights[row] > 0;
    }
    return weighty || pt_fail(error, PT_ERROR_INPUT, "there are no rows to learn from; give some");
}

typedef struct {
    const PtFitOptions *options;
    uint32_t label, n_classes;
} ClassProgress;

static void report_class_progress(double fraction, void *data)
{
    const ClassProgress *progress = data;
    pt_fit_report(progress->options, (progress->label + fraction) / progress->n_classes);
}

static void *fit_against_rest(const PtLearner *learner, const PtDataset *train, uint32_t label, const PtParams *params,
                              const PtFitOptions *options, GError **error)
{
    g_autoptr(PtDataset) binary = pt_dataset_against_rest(train, label);
    g_autoptr(PtDataset) validation = options->validation ? pt_dataset_against_rest(options->validation, label) : NULL;
    ClassProgress progress = {options, label, train->n_classes};
    PtFitOptions own = {
        .seed = options->seed + label,
        .threads = options->threads,
        .validation = validation,
        .progress = report_class_progress,
        .progress_data = &progress,
    };
    return learner->fit(binary, params, &own, error);
}

PtClassifier *pt_classifier_fit(const PtLearner *learner, const PtDataset *train, const PtFitOptions *options,
                                GError **error)
{
    PtParams params = pt_params_defaults(learner->params);
    if (!pt_params_parse(&params, options->params, error) || !pt_learner_accepts_rows(train, error))
        return NULL;
    if (train->n_classes > 2 && (options->monotone || options->initial_margins || options->gradients)) {
        pt_error_set(error, PT_ERROR_USAGE, "monotone features and starting scores need a label with two classes");
        return NULL;
    }
    g_assert(!options->validation || options->validation->n_features == train->n_features);

    g_autoptr(PtClassifier) model = classifier_new(learner, train->n_features, train->n_classes);
    for (uint32_t i = 0; i < model->n_states; i++) {
        model->states[i] = model->n_states == 1 ? learner->fit(train, &params, options, error)
                                                : fit_against_rest(learner, train, i, &params, options, error);
        if (!model->states[i])
            return NULL;
    }
    pt_fit_report(options, 1);
    return g_steal_pointer(&model);
}

static void normalise(float *shares, uint32_t count)
{
    float total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += shares[i];
    for (uint32_t i = 0; i < count; i++)
        shares[i] = total > 0 ? shares[i] / total : 1 / (float)count;
}

void pt_classifier_predict(const PtClassifier *model, PtRow row, float *outputs)
{
    g_assert(row.columns || row.count == model->n_features);
    for (uint32_t i = 0; i < model->n_states; i++)
        model->learner->predict(model->states[i], row, &outputs[i]);
    if (model->n_states > 1)
        normalise(outputs, model->n_states);
}

float pt_classifier_probability(const PtClassifier *model, PtRow row)
{
    g_assert(model->n_classes == 2);
    float probability = 0;
    pt_classifier_predict(model, row, &probability);
    return probability;
}

typedef struct {
    const PtClassifier *model;
    const PtDataset *data;
    float *outputs;
} Batch;

static void predict_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Batch *batch = data;
    size_t width = pt_output_count(batch->model->n_classes);
    for (size_t row = block * BATCH_ROWS; row < MIN((block + 1) * BATCH_ROWS, batch->data->n_rows); row++)
        pt_classifier_predict(batch->model, pt_dataset_row(batch->data, row), batch->outputs + row * width);
}

static void predict_batch_against_rest(const PtClassifier *model, const PtDataset *data, unsigned threads,
                                       float *outputs)
{
    g_autofree float *column = g_new(float, data->n_rows + 1);
    for (uint32_t label = 0; label < model->n_states; label++) {
        model->learner->predict_batch(model->states[label], data, threads, column);
        for (size_t row = 0; row < data->n_rows; row++)
            outputs[row * model->n_states + label] = column[row];
    }
    for (size_t row = 0; row < data->n_rows; row++)
        normalise(outputs + row * model->n_states, model->n_states);
}

float *pt_classifier_predict_batch(const PtClassifier *model, const PtDataset *data, unsigned threads)
{
    g_assert(data->n_features == model->n_features);
    float *outputs = g_new(float, (data->n_rows * pt_output_count(model->n_classes)) + 1);
    if (!model->learner->predict_batch) {
        Batch batch = {model, data, outputs};
        pt_parallel_for(threads, pt_block_count(data->n_rows, BATCH_ROWS), predict_block, &batch);
    } else if (model->n_states == 1) {
        model->learner->predict_batch(model->states[0], data, threads, outputs);
    } else {
        predict_batch_against_rest(model, data, threads, outputs);
    }
    return outputs;
}

float pt_classifier_contributions(const PtClassifier *model, PtRow row, uint32_t label, float *contributions)
{
    g_assert(label < model->n_classes);
    memset(contributions, 0, model->n_features * sizeof *contributions);
    if (!model->learner->contributions)
        return 0;
    return model->n_states == 1 ? model->learner->contributions(model->states[0], row, label, contributions)
                                : model->learner->contributions(model->states[label], row, 1, contributions);
}

double *pt_classifier_importances(const PtClassifier *model)
{
    double *importances = g_new0(double, model->n_features + 1);
    for (uint32_t i = 0; model->learner->importances && i < model->n_states; i++)
        model->learner->importances(model->states[i], importances);
    double total = 0;
    for (uint32_t feature = 0; feature < model->n_features; feature++)
        total += importances[feature];
    for (uint32_t feature = 0; total > 0 && feature < model->n_features; feature++)
        importances[feature] /= total;
    return importances;
}

void pt_classifier_save(const PtClassifier *model, GByteArray *out)
{
    pt_put_string(out, model->learner->name);
    pt_put_varint(out, model->n_features);
    pt_put_varint(out, model->n_classes);
    for (uint32_t i = 0; i < model->n_states; i++)
        model->learner->save(model->states[i], out);
}

PtClassifier *pt_classifier_load(PtReader *in, GError **error)
{
    g_autofree char *name = pt_get_string(in);
    uint32_t n_features = (uint32_t)pt_get_index(in, PT_MAX_FEATURES + 1);
    uint32_t n_classes = (uint32_t)pt_get_index(in, PT_MAX_CLASSES + 1);
    const PtLearner *learner = pt_learner_of_stored(name);
    if (!learner && !in->failed) {
        pt_error_set(error, PT_ERROR_NEWER, "the model needs a learner that this release lacks; upgrade Portent");
        return NULL;
    }
    if (n_classes < 2)
        pt_reader_fail(in);

    g_autoptr(PtClassifier) model = learner && !in->failed ? classifier_new(learner, n_features, n_classes) : NULL;
    for (uint32_t i = 0; model && i < model->n_states && !in->failed; i++) {
        model->states[i] = learner->load(in, n_features, learner->multiclass ? n_classes : 2);
        if (!model->states[i])
            pt_reader_fail(in);
    }
    if (in->failed) {
        pt_error_set(error, PT_ERROR_CORRUPT, "the model is damaged; train it again");
        return NULL;
    }
    return g_steal_pointer(&model);
}
