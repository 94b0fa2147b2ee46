/* The multilayer perceptron as a learner. Rows are scaled (learn/scaler.h). Each feature in use costs a row of weights,
 * so of sparse features only the commonest are kept. */
#include "base/compare.h"
#include "learn/networks/head.h"
#include "learn/networks/rows.h"
#include "learn/networks/trainer.h"
#include "learn/scaler.h"

#include <stdlib.h>

enum {
    FEWEST_HELD_OUT = 30, /* the loss of fewer rows says too little to stop by */
};

typedef struct {
    PtScaler *scaler;
    bool sparse;
    uint32_t n_features, n_kept;
    uint32_t *kept; /* ascending: the feature of each table row */
    PtNetwork *network;
} Perceptron;

static void destroy(void *state)
{
    Perceptron *model = state;
    pt_scaler_free(model->scaler);
    g_free(model->kept);
    pt_network_free(model->network);
    g_free(model);
}

static int commonest_first(const void *a, const void *b, void *data)
{
    const uint32_t *counts = data;
    int order = pt_compare_u32(&counts[*(const uint32_t *)b], &counts[*(const uint32_t *)a]);
    return order ? order : pt_compare_u32(a, b);
}

static void choose_features(Perceptron *model, const PtDataset *train, uint32_t most)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, train->n_features + 1);
    for (size_t r = 0; model->sparse && r < train->n_rows; r++) {
        PtRow row = pt_dataset_row(train, r);
        for (uint32_t i = 0; train->weights[r] > 0 && i < row.count; i++)
            counts[row.columns[i]]++;
    }
    GArray *kept = g_array_new(TRUE, FALSE, sizeof(uint32_t));
    for (uint32_t feature = 0; feature < train->n_features; feature++)
        if (!model->sparse || counts[feature] > 0)
            g_array_append_val(kept, feature);
    if (model->sparse && kept->len > most) {
        g_array_sort_with_data(kept, commonest_first, counts);
        g_array_sort(g_array_set_size(kept, most), pt_compare_u32);
    }
    model->n_kept = kept->len;
    model->kept = (void *)g_array_free(kept, FALSE);
}

/* Renumbers scaled sparse rows in place, from features to table rows; the features that have none are left out. */
static void renumber(const Perceptron *model, PtDataset *scaled)
{
    PtRowStorage *storage = scaled->storage;
    for (size_t r = 0, from = 0, to = 0; r < scaled->n_rows; r++) {
        for (; from < storage->offsets[r + 1]; from++) {
            const uint32_t *found =
                bsearch(&storage->columns[from], model->kept, model->n_kept, sizeof *found, pt_compare_u32);
            if (found) {
                storage->columns[to] = (uint32_t)(found - model->kept);
                storage->values[to++] = storage->values[from];
            }
        }
        storage->offsets[r + 1] = to;
    }
}

/* Returns a PtExample per row. They point into `scaled`, which serves nothing else afterwards. */
static GArray *examples_of(const Perceptron *model, PtDataset *scaled)
{
    if (model->sparse)
        renumber(model, scaled);
    GArray *examples = g_array_sized_new(FALSE, FALSE, sizeof(PtExample), scaled->n_rows);
    for (size_t r = 0; r < scaled->n_rows; r++) {
        PtRow row = pt_dataset_row(scaled, r);
        PtExample example = {model->sparse ? row.columns : model->kept, row.values, row.count, scaled->labels[r],
                             scaled->weights[r]};
        g_array_append_val(examples, example);
    }
    return examples;
}

/* Moves a share of each class, evenly spaced among its rows, to `held_out`. */
static void hold_out(GArray *examples, GArray *held_out, double share)
{
    PtExample *items = (void *)examples->data;
    unsigned weighty = 0, count = 0;
    for (unsigned i = 0; i < examples->len; i++)
        weighty += items[i].weight > 0;
    if (weighty * share < FEWEST_HELD_OUT)
        return;
    double owed[PT_MAX_CLASSES] = {0};
    for (unsigned i = 0; i < examples->len; i++) {
        owed[items[i].label] += items[i].weight > 0 ? share : 0;
        if (owed[items[i].label] >= 1) {
            owed[items[i].label]--;
            g_array_append_val(held_out, items[i]);
        } else {
            items[count++] = items[i];
        }
    }
    g_array_set_size(examples, count);
}

static void *fit(const PtDataset *train, const PtParams *params, const PtFitOptions *options, GError **error)
{
    Perceptron *model = g_new0(Perceptron, 1);
    model->scaler = pt_scaler_fit(train);
    model->sparse = pt_dataset_is_sparse(train);
    model->n_features = train->n_features;
    choose_features(model, train, (uint32_t)pt_params_get(params, "max_features"));

    g_autoptr(PtDataset) none = pt_dataset_new_like(train);
    g_autoptr(PtDataset) scaled = pt_scaler_apply(model->scaler, train);
    g_autoptr(PtDataset) validation = pt_scaler_apply(model->scaler, options->validation ? options->validation : none);
    /* No output stands for a class that training lacks. */
    for (size_t r = 0; r < validation->n_rows; r++)
        if (validation->labels[r] >= train->n_classes)
            validation->weights[r] = 0;
    g_autoptr(GArray) examples = examples_of(model, scaled);
    g_autoptr(GArray) held_out = examples_of(model, validation);
    if (!options->validation)
        hold_out(examples, held_out, pt_params_get(params, "holdout"));

    uint32_t units = (uint32_t)pt_params_get(params, "units"), layers = (uint32_t)pt_params_get(params, "layers");
    PtShape shape = {MAX(model->n_kept, 1), units, units, 1, 1, layers - 1, pt_output_count(train->n_classes)};
    model->network = pt_network_train(&pt_encoder_rows, shape, examples, held_out, params, options, error);
    if (!model->network)
        g_clear_pointer(&model, destroy);
    return model;
}

static void predict(const void *state, PtRow row, float *outputs)
{
    const Perceptron *model = state;
    g_autoptr(PtDataset) scaled = pt_scaler_apply_row(model->scaler, row);
    g_autoptr(GArray) examples = examples_of(model, scaled);
    float features[PT_MAX_UNITS];
    pt_rows_encode(model->network, &g_array_index(examples, PtExample, 0), features);
    pt_head_predict(model->network, features, outputs);
}

static void save(const void *state, GByteArray *out)
{
    const Perceptron *model = state;
    g_autoptr(PtDataset) no_rows = pt_dataset_new_sparse(model->n_features);
    pt_scaler_save(model->scaler, no_rows, out);
    pt_put_varint(out, model->n_kept);
    for (uint32_t i = 0; i < model->n_kept; i++)
        pt_put_varint(out, model->kept[i] - (i ? model->kept[i - 1] + 1 : 0));
    pt_network_save(model->network, out);
}

static void *load(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    Perceptron *model = g_new0(Perceptron, 1);
    g_autoptr(PtDataset) no_rows = NULL;
    model->n_features = n_features;
    model->scaler = pt_scaler_load(in, n_features, n_classes, &no_rows);
    model->sparse = model->scaler && pt_dataset_is_sparse(no_rows);
    model->n_kept = (uint32_t)pt_get_count(in, 1);
    model->kept = g_new(uint32_t, model->n_kept + 1);
    for (uint32_t i = 0, next = 0; i < model->n_kept; i++) {
        next += (uint32_t)pt_get_index(in, n_features - next);
        model->kept[i] = next++;
    }
    model->network = pt_network_load(&pt_encoder_rows, in);
    const PtShape *shape = model->network ? &model->network->shape : NULL;
    if (!model->scaler || !shape || shape->n_inputs != MAX(model->n_kept, 1) ||
        shape->n_outputs != pt_output_count(n_classes) || (!model->sparse && model->n_kept != n_features))
        g_clear_pointer(&model, destroy);
    return model;
}

static const PtParamSpec mlp_params[] = {
    {"layers", "hidden layers", 2, 1, PT_MAX_LAYERS, 1, 3, .integer = true, .costly = true},
    {"units", "units per hidden layer", 64, 1, PT_MAX_UNITS, 16, 128, true, true, .costly = true},
    {PT_EPOCHS(100)},
    {PT_PATIENCE(10)},
    {PT_BATCH(64)},
    {PT_LEARNING_RATE(0.002)},
    {PT_DROPOUT(0.1)},
    {"holdout", "share of the rows set aside to stop by", 0.1, 0, 0.5, .integer = false},
    {"max_features", "how many of the commonest sparse features to use", 30000, 1, PT_MAX_FEATURES, .integer = true},
    {0},
};

const PtLearner pt_learner_mlp = {
    .name = "mlp",
    .summary = "multilayer perceptron",
    .params = mlp_params,
    .multiclass = true,
    .fit = fit,
    .predict = predict,
    .save = save,
    .load = load,
    .free = destroy,
};
