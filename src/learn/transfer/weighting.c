#include "learn/transfer/weighting.h"

#include "learn/class_rows.h"
#include "learn/random.h"
#include "learn/scaler.h"

static float *find_factors(const PtTransferTask *task, PtWeigher weigh, size_t max_target)
{
    size_t n_target = MIN(task->target->n_rows, max_target);
    g_autofree uint32_t *drawn = pt_range_new(task->target->n_rows);
    PtRandom random = pt_random(task->options.seed, 0);
    pt_random_shuffle(&random, drawn, task->target->n_rows, n_target);
    g_autoptr(PtDataset) sample = pt_dataset_subset(task->target, drawn, n_target);

    g_autoptr(PtScaler) scaler = pt_scaler_fit(task->both);
    g_autoptr(PtDataset) source = pt_scaler_apply(scaler, task->source);
    g_autoptr(PtDataset) target = pt_scaler_apply(scaler, sample);
    float *factors = g_new0(float, source->n_rows);
    weigh(task, source, target, factors);
    return factors;
}

PtClassifier *pt_fit_weighed(const PtTransferTask *task, PtWeigher weigh, size_t max_target, GError **error)
{
    g_autofree float *factors = find_factors(task, weigh, max_target);
    g_autoptr(PtDataset) rows = pt_dataset_subset(task->both, NULL, task->both->n_rows);
    g_autofree bool *kept = g_new(bool, rows->n_rows);
    for (size_t row = 0; row < rows->n_rows; row++) {
        rows->weights[row] *= row < task->source->n_rows ? factors[row] : 1;
        kept[row] = rows->weights[row] > 0;
    }
    g_autoptr(PtDataset) weighty = pt_dataset_keep(rows, kept);
    return pt_classifier_fit(task->learner, weighty, &task->options, error);
}
