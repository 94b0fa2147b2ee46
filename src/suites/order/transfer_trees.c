#include "suites/order/transfer_trees.h"

#include "learn/ensemble.h"
#include "learn/transfer/transfer.h"

enum {
    FEATURES = PT_TEST_FEATURE_COUNT
};

/* Only differences within a build count, and trees cannot take those themselves. */
static float *centred(const float *features, const float *times, size_t count)
{
    double sums[FEATURES] = {0}, total = 0;
    for (size_t row = 0; row < count; row++) {
        total += (double)times[row];
        for (unsigned i = 0; i < FEATURES; i++)
            sums[i] += (double)(times[row] * features[row * FEATURES + i]);
    }
    float *values = g_new(float, count *FEATURES);
    for (size_t i = 0; i < count * FEATURES; i++)
        values[i] = features[i] - (float)(sums[i % FEATURES] / total);
    return values;
}

void pt_transfer_rows_add(PtDataset *rows, const GPtrArray *samples, unsigned first, unsigned end)
{
    for (unsigned i = first; i < end; i++) {
        const PtBuildSample *sample = samples->pdata[i];
        g_autofree float *values = centred((const float *)sample->features, sample->time, sample->count);
        for (size_t row = 0; row < sample->count; row++) {
            PtRow features = pt_row_dense(values + row * FEATURES, FEATURES);
            if (sample->failure[row] > 0)
                pt_dataset_add(rows, features, 1, sample->failure[row]);
            if (sample->time[row] > 0)
                pt_dataset_add(rows, features, 0, sample->time[row]);
        }
    }
}

PtClassifier *pt_transfer_trees_fit(const PtDataset *source, const PtDataset *target)
{
    PtFitOptions options = {.params = "trees=40 leaves=4 learning_rate=0.15 bins=32", .seed = 1, .threads = 1};
    return pt_transfer_fit(&pt_transfer_transboost, NULL, source, target, &options, NULL);
}

void pt_transfer_trees_blend(const PtClassifier *trees, const float *features, const float *times, size_t count,
                             float *scores)
{
    g_autoptr(PtDataset) rows = pt_dataset_new_take(centred(features, times, count), count, FEATURES);
    g_autofree float *opinions = g_new(float, count);
    pt_ensemble_score_batch(pt_classifier_ensemble(trees), rows, 1, opinions);
    for (size_t row = 0; row < count; row++)
        scores[row] = (scores[row] + opinions[row]) / 2;
}
