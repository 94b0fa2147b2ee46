/* Made-up rows for the learners' tests. */
#pragma once

#include "learn/learner.h"
#include "learn/metrics.h"
#include "learn/random.h"

enum {
    SAMPLE_FEATURES = 12
};

/* Class 1 grows likelier with feature 0, rarer with feature 1, and likelier when feature 2 is missing. Half of all
 * values are zero, and the last feature is constant. */
static inline PtDataset *sample_rows(size_t count, bool sparse, uint64_t seed)
{
    PtDataset *data = sparse ? pt_dataset_new_sparse(SAMPLE_FEATURES) : pt_dataset_new_dense(SAMPLE_FEATURES);
    PtRandom random = pt_random(seed, 0);
    for (size_t row = 0; row < count; row++) {
        float values[SAMPLE_FEATURES] = {0};
        for (int i = 0; i < SAMPLE_FEATURES - 1; i++)
            values[i] = pt_random_below(&random, 2) ? roundf((float)pt_random_normal(&random) * 8) / 8 : 0;
        if (pt_random_below(&random, 8) == 0)
            values[2] = NAN;
        float margin = 4 * values[0] - 3 * values[1] + (isnan(values[2]) ? 2.0F : -0.5F);
        pt_dataset_add(data, pt_row_dense(values, SAMPLE_FEATURES), pt_random_uniform(&random) < pt_sigmoid(margin), 1);
    }
    return data;
}

static inline PtClassifier *must_fit(const PtLearner *learner, const PtDataset *train, PtFitOptions options)
{
    g_autoptr(GError) error = NULL;
    PtClassifier *model = pt_classifier_fit(learner, train, &options, &error);
    g_assert_no_error(error);
    return model;
}

static inline double auc_on(const PtClassifier *model, const PtDataset *data)
{
    g_autofree float *scores = pt_classifier_predict_batch(model, data, 1);
    return pt_roc_auc((PtScored){scores, data->labels, NULL, data->n_rows});
}

static inline GByteArray *saved(const PtClassifier *model)
{
    GByteArray *bytes = g_byte_array_new();
    pt_classifier_save(model, bytes);
    return bytes;
}

static inline void assert_same_model(const PtClassifier *first, const PtClassifier *second)
{
    g_autoptr(GByteArray) first_bytes = saved(first);
    g_autoptr(GByteArray) second_bytes = saved(second);
    g_assert_cmpmem(first_bytes->data, first_bytes->len, second_bytes->data, second_bytes->len);
}
