/* Subspace alignment (Fernando et al., ICCV 2013). With X_S and X_T the leading principal directions of each
 * standardised set, target rows are projected by X_T and source rows by X_S X_S' X_T. The components take the places
 * of the first aligned features, and the other aligned ones become 0. The model keeps the target's projection. */
#include "learn/transfer/alignment.h"

#include <string.h>

#define KEPT_VARIANCE 0.95

typedef struct {
    PtAlignment *projection;
    PtClassifier *inner;
} Subspace;

static void destroy(void *state)
{
    Subspace *subspace = state;
    pt_alignment_free(subspace->projection);
    pt_classifier_free(subspace->inner);
    g_free(subspace);
}

static PtDataset *project_row(const Subspace *subspace, PtRow row)
{
    PtDataset *mapped = (row.columns ? pt_dataset_new_sparse : pt_dataset_new_dense)(subspace->inner->n_features);
    pt_alignment_add_row(subspace->projection, row, 0, 1, mapped);
    return mapped;
}

static void predict(const void *state, PtRow row, float *outputs)
{
    const Subspace *subspace = state;
    g_autoptr(PtDataset) mapped = project_row(subspace, row);
    pt_classifier_predict(subspace->inner, pt_dataset_row(mapped, 0), outputs);
}

static void predict_batch(const void *state, const PtDataset *data, unsigned threads, float *outputs)
{
    const Subspace *subspace = state;
    g_autoptr(PtDataset) mapped = pt_dataset_new_like(data);
    pt_alignment_add_rows(subspace->projection, data, mapped);
    g_autofree float *own = pt_classifier_predict_batch(subspace->inner, mapped, threads);
    memcpy(outputs, own, data->n_rows * pt_output_count(subspace->inner->n_classes) * sizeof *outputs);
}

/* A component's credit goes to the features by their squared loadings, which sum to 1. */
static float loading_share(const PtAlignment *projection, size_t feature, size_t component)
{
    float loading = projection->matrix[feature * projection->size + component];
    return loading * loading;
}

static float contributions(const void *state, PtRow row, uint32_t label, float *pushes)
{
    const Subspace *subspace = state;
    const PtAlignment *projection = subspace->projection;
    g_autoptr(PtDataset) mapped = project_row(subspace, row);
    g_autofree float *own = g_new(float, mapped->n_features + 1);
    float base = pt_classifier_contributions(subspace->inner, pt_dataset_row(mapped, 0), label, own);
    for (uint32_t component = 0; component < projection->size; component++) {
        for (uint32_t i = 0; i < projection->size; i++)
            pushes[projection->features[i]] +=
                own[projection->features[component]] * loading_share(projection, i, component);
        own[projection->features[component]] = 0;
    }
    for (uint32_t feature = 0; feature < mapped->n_features; feature++)
        pushes[feature] += own[feature];
    return base;
}

static void importances(const void *state, double *shares)
{
    const Subspace *subspace = state;
    const PtAlignment *projection = subspace->projection;
    g_autofree double *own = pt_classifier_importances(subspace->inner);
    for (uint32_t component = 0; component < projection->size; component++) {
        for (uint32_t i = 0; i < projection->size; i++)
            shares[projection->features[i]] +=
                own[projection->features[component]] * loading_share(projection, i, component);
        own[projection->features[component]] = 0;
    }
    for (uint32_t feature = 0; feature < subspace->inner->n_features; feature++)
        shares[feature] += own[feature];
}

static void save(const void *state, GByteArray *out)
{
    const Subspace *subspace = state;
    const PtAlignment *projection = subspace->projection;
    pt_put_varint(out, projection->size);
    for (size_t i = 0; i < projection->size; i++) {
        pt_put_varint(out, projection->features[i]);
        pt_put_f32(out, projection->centres[i]);
        pt_put_f32(out, projection->scales[i]);
        for (size_t component = 0; component < projection->size; component++)
            pt_put_f32(out, projection->matrix[i * projection->size + component]);
    }
    pt_classifier_save(subspace->inner, out);
}

static PtAlignment *load_projection(PtReader *in, uint32_t n_features)
{
    g_autoptr(PtAlignment) projection = pt_alignment_new((uint32_t)pt_get_index(in, PT_MAX_ALIGNED + 1));
    bool sound = true;
    for (size_t i = 0; sound && i < projection->size; i++) {
        projection->features[i] = (uint32_t)pt_get_index(in, n_features);
        projection->centres[i] = pt_get_f32(in);
        projection->scales[i] = pt_get_f32(in);
        sound = (i == 0 || projection->features[i] > projection->features[i - 1]) && isfinite(projection->centres[i]) &&
                isfinite(projection->scales[i]);
        for (float *loading = projection->matrix + i * projection->size, *end = loading + projection->size;
             loading < end; loading++) {
            *loading = pt_get_f32(in);
            sound = sound && fabsf(*loading) < 2;
        }
    }
    return sound && !in->failed ? g_steal_pointer(&projection) : NULL;
}

static void *load(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    g_autoptr(PtAlignment) projection = load_projection(in, n_features);
    /* A damaged file must not nest projections without end. */
    PtReader ahead = *in;
    g_autofree char *inner_name = pt_get_string(&ahead);
    g_autoptr(PtClassifier) inner =
        projection && pt_learner_find(inner_name, NULL) ? pt_classifier_load(in, NULL) : NULL;
    if (!inner || inner->n_features != n_features || inner->n_classes != n_classes)
        return NULL;
    return g_memdup2(&(Subspace){g_steal_pointer(&projection), g_steal_pointer(&inner)}, sizeof(Subspace));
}

static const PtParamSpec no_params[] = {{0}};

const PtLearner pt_learner_subspace = {
    "subspace",
    "a model of principal components",
    no_params,
    .multiclass = true,
    .predict = predict,
    .predict_batch = predict_batch,
    .contributions = contributions,
    .importances = importances,
    .save = save,
    .load = load,
    .free = destroy,
};

static size_t components_needed(const float *variances, size_t size)
{
    double total = 0, kept = 0;
    for (size_t i = 0; i < size; i++)
        total += variances[i];
    size_t count = 0;
    while (count < size && kept < KEPT_VARIANCE * total)
        kept += variances[count++];
    return count;
}

/* Turns both maps' correlations into their projections. */
static bool align(PtAlignment *source, PtAlignment *target, size_t wanted, GError **error)
{
    size_t size = source->size;
    float source_variances[PT_MAX_ALIGNED], target_variances[PT_MAX_ALIGNED];
    if (!pt_matrix_eigen(source->matrix, size, source_variances, error) ||
        !pt_matrix_eigen(target->matrix, size, target_variances, error))
        return false;
    size_t count = wanted ? MIN(wanted, size)
                          : MAX(components_needed(source_variances, size), components_needed(target_variances, size));

    g_autofree float *scratch = g_new0(float, (size * size) + 1);
    for (size_t component = 0; component < count; component++)
        for (size_t i = 0; i < size; i++)
            scratch[i * size + component] = target->matrix[component * size + i];
    memcpy(target->matrix, scratch, size * size * sizeof *scratch);
    PtMatrix directions = pt_matrix(source->matrix, count, size);
    pt_matrix_multiply(pt_transposed(directions), directions, 0, scratch);
    pt_matrix_multiply(pt_matrix(scratch, size, size), pt_matrix(target->matrix, size, size), 0, source->matrix);
    return true;
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    if (task->options.monotone) {
        pt_error_set(error, PT_ERROR_USAGE, "subspace alignment mixes the features, so none can be monotone");
        return NULL;
    }
    g_autoptr(PtAlignment) source = NULL;
    g_autoptr(PtAlignment) target = NULL;
    if (!pt_alignments_measure(task, &source, &target, error) ||
        !align(source, target, (size_t)pt_params_get(&task->params, "components"), error))
        return NULL;
    g_autoptr(PtDataset) rows = pt_dataset_new_like(task->both);
    pt_alignment_add_rows(source, task->source, rows);
    pt_alignment_add_rows(target, task->target, rows);
    PtClassifier *inner = pt_classifier_fit(task->learner, rows, &task->options, error);
    if (!inner)
        return NULL;
    Subspace subspace = {g_steal_pointer(&target), inner};
    PtClassifier *model =
        pt_classifier_new_take(&pt_learner_subspace, g_memdup2(&subspace, sizeof subspace), rows->n_features);
    model->n_classes = inner->n_classes;
    return model;
}

static const PtParamSpec params[] = {
    {"components", "principal directions kept; 0 for those that hold 95% of each set's variance", 0, 0, PT_MAX_ALIGNED,
     .integer = true},
    {0},
};

const PtTransfer pt_transfer_subspace = {"subspace",
                                         "the source's principal directions turn to the target's",
                                         params,
                                         &pt_learner_boosting,
                                         .any_learner = true,
                                         .fit = fit};
