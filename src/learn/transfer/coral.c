/* CORAL (Sun, Feng and Saenko, AAAI 2016): standardised source rows are whitened by (C_S + ridge I)^(-1/2) and
 * recoloured by (C_T + ridge I)^(1/2). We then give them the target's means and deviations, so that the model reads
 * target rows as they are. */
#include "learn/transfer/alignment.h"

#include <string.h>

/* Returns (the map's matrix + ridge I)^power, and spoils that matrix. */
static float *matrix_power(PtAlignment *alignment, float ridge, float power, GError **error)
{
    size_t size = alignment->size;
    float eigenvalues[PT_MAX_ALIGNED];
    if (!pt_matrix_eigen(alignment->matrix, size, eigenvalues, error))
        return NULL;
    for (size_t i = 0; i < size; i++) {
        float half = powf(MAX(eigenvalues[i], 0) + ridge, power / 2);
        for (size_t j = 0; j < size; j++)
            alignment->matrix[i * size + j] *= half;
    }
    float *result = g_new(float, (size * size) + 1);
    PtMatrix vectors = pt_matrix(alignment->matrix, size, size);
    pt_matrix_multiply(pt_transposed(vectors), vectors, 0, result);
    return result;
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    g_autoptr(PtAlignment) source = NULL;
    g_autoptr(PtAlignment) target = NULL;
    if (!pt_alignments_measure(task, &source, &target, error))
        return NULL;
    float ridge = (float)pt_params_get(&task->params, "ridge");
    g_autofree float *whiten = matrix_power(source, ridge, -0.5F, error);
    g_autofree float *colour = whiten ? matrix_power(target, ridge, 0.5F, error) : NULL;
    if (!colour)
        return NULL;
    size_t size = source->size;
    pt_matrix_multiply(pt_matrix(whiten, size, size), pt_matrix(colour, size, size), 0, source->matrix);
    for (size_t i = 0; i < size * size; i++)
        source->matrix[i] /= target->scales[i % size];
    memcpy(source->offsets, target->centres, size * sizeof *source->offsets);
    source->keeps_missing = true;

    g_autoptr(PtDataset) rows = pt_dataset_new_like(task->both);
    pt_alignment_add_rows(source, task->source, rows);
    pt_dataset_append(rows, task->target);
    return pt_classifier_fit(task->learner, rows, &task->options, error);
}

static const PtParamSpec params[] = {
    {"ridge", "added to both correlation matrices' diagonals; less aligns more closely", 1, 1e-4, 1e6,
     .integer = false},
    {0},
};

const PtTransfer pt_transfer_coral = {
    "coral",   "the source takes the target's means and covariances", params, &pt_learner_boosting, .any_learner = true,
    .fit = fit};
