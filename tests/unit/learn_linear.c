/* Expected weights are scikit-learn's for the same rows. */
#include "harness.h"
#include "learn/text_features.h"
#include "learn_samples.h"

static void assert_weights(const PtLearner *learner, const char *params, const double *expected)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) data = sparse ? pt_dataset_new_sparse(3) : pt_dataset_new_dense(3);
        for (int i = 0; i < 60; i++) {
            float values[] = {i % 7, i * i % 11, i * 5 % 3};
            pt_dataset_add(data, pt_row_dense(values, 3), i % 7 * 2 - i * i % 11 + i * 13 % 5 > 4, 1 + i % 2);
        }
        g_autoptr(PtClassifier) model = must_fit(learner, data, (PtFitOptions){.params = params});
        const PtLinear *linear = pt_classifier_linear(model);
        for (int i = 0; i < 3; i++)
            g_assert_cmpfloat_with_epsilon(linear->weights[i], expected[i], expected[i] == 0 ? 1e-30 : 2e-4);
        g_assert_cmpfloat_with_epsilon(linear->bias, expected[3], 1e-3);
    }
}

PT_TEST(ridge_logistic)
{
    assert_weights(&pt_learner_logistic, "tolerance=1e-7", (double[]){2.161391, -1.132879, 0.405587, -2.568851});
}

PT_TEST(elastic_net_logistic)
{
    assert_weights(&pt_learner_logistic, "l1=5 l2=1 tolerance=1e-7", (double[]){1.260311, -0.650812, 0, -1.323112});
}

PT_TEST(squared_hinge)
{
    assert_weights(&pt_learner_linear_svm, "tolerance=1e-7", (double[]){1.251854, -0.635490, 0.352238, -1.725912});
}

PT_TEST(compact_weights_take_three_bytes)
{
    g_autoptr(PtDataset) data = sample_rows(300, true, 1);
    g_autoptr(PtClassifier) full = must_fit(&pt_learner_logistic, data, (PtFitOptions){0});
    g_autoptr(PtClassifier) compact = must_fit(&pt_learner_logistic, data, (PtFitOptions){.params = "compact=1"});
    g_autoptr(GByteArray) full_bytes = saved(full);
    g_autoptr(GByteArray) compact_bytes = saved(compact);
    g_assert_cmpuint(full_bytes->len - compact_bytes->len, ==, 2 * (SAMPLE_FEATURES - 1));
    PtReader in = pt_reader(compact_bytes->data, compact_bytes->len);
    g_autoptr(PtClassifier) loaded = pt_classifier_load(&in, NULL);
    g_assert_cmpfloat_with_epsilon(pt_classifier_linear(loaded)->weights[0] / pt_classifier_linear(full)->weights[0], 1,
                                   0.004);
}

PT_TEST(text_margin_matches_the_training_row)
{
    PtTextFeatures spec = {.bits = 10, .word_ngrams = 2, .punctuation = true};
    const char *texts[] = {"error: error: build failed", "all 12 tests passed", "fatal error", "build passed", ""};
    g_autoptr(PtDataset) data = pt_dataset_new_sparse(1 << 10);
    uint32_t columns[64];
    for (uint32_t i = 0; i < G_N_ELEMENTS(texts); i++)
        pt_text_add_row(data, columns, pt_text_features(&spec, texts[i], strlen(texts[i]), columns, 64), i % 2 == 0, 1);
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_logistic, data, (PtFitOptions){0});
    const PtLinear *linear = pt_classifier_linear(model);
    for (uint32_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        size_t count = pt_text_features(&spec, texts[i], strlen(texts[i]), columns, 64);
        g_assert_cmpfloat_with_epsilon(pt_text_margin(linear, columns, count),
                                       pt_linear_margin(linear, pt_dataset_row(data, i)), 1e-6);
    }
}
