/* What every learner must do. */
#include "harness.h"
#include "learn_samples.h"

static const char *quick(const PtLearner *learner)
{
    if (learner == &pt_learner_tree)
        return "min_leaf=20";
    if (learner == &pt_learner_mlp)
        return "units=8 epochs=8 learning_rate=0.02";
    return learner == &pt_learner_forest || learner == &pt_learner_boosting ? "trees=20" : NULL;
}

/* The samples' noise features blur distances, and multinomial naive Bayes is blind to negative values. */
static double least_auc(const PtLearner *learner)
{
    if (learner == &pt_learner_multinomial_nb || learner == &pt_learner_knn)
        return 0.72;
    return learner == &pt_learner_rbf_svm || learner == &pt_learner_poly_svm ? 0.84 : 0.86;
}

PT_TEST(learns_dense_and_sparse_rows)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) train = sample_rows(2000, sparse, 1);
        g_autoptr(PtDataset) test = sample_rows(1000, sparse, 2);
        for (const PtLearner *const *learner = pt_learners(); *learner; learner++) {
            g_autoptr(PtClassifier) model = must_fit(*learner, train, (PtFitOptions){.params = quick(*learner)});
            g_assert_cmpfloat(auc_on(model, test), >, least_auc(*learner));
            g_autofree double *importances = pt_classifier_importances(model);
            if ((*learner)->importances)
                g_assert_cmpfloat(importances[0], >, 3 * importances[5]);
        }
    }
}

PT_TEST(one_row_batch_and_reloaded_model_agree)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) train = sample_rows(1000, sparse, 1);
        g_autoptr(PtDataset) test = sample_rows(333, sparse, 2);
        for (const PtLearner *const *learner = pt_learners(); *learner; learner++) {
            g_autoptr(PtClassifier) model = must_fit(*learner, train, (PtFitOptions){.params = quick(*learner)});
            g_autoptr(GByteArray) bytes = saved(model);
            PtReader in = pt_reader(bytes->data, bytes->len);
            g_autoptr(PtClassifier) loaded = pt_classifier_load(&in, NULL);
            g_assert_true(pt_reader_done(&in));
            g_autofree float *batch = pt_classifier_predict_batch(loaded, test, 2);
            for (size_t row = 0; row < test->n_rows; row++)
                g_assert_cmpfloat(batch[row], ==, pt_classifier_probability(model, pt_dataset_row(test, row)));
        }
    }
}

PT_TEST(thread_count_changes_nothing)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) train = sample_rows(30000, sparse, 1);
        const PtLearner *learners[] = {&pt_learner_boosting, &pt_learner_forest, &pt_learner_logistic};
        const char *params[] = {"trees=3 row_share=0.7 feature_share=0.8", "trees=3", "iterations=4"};
        for (size_t i = 0; i < G_N_ELEMENTS(learners); i++) {
            g_autoptr(PtClassifier) one = must_fit(learners[i], train, (PtFitOptions){params[i], .threads = 1});
            g_autoptr(PtClassifier) three = must_fit(learners[i], train, (PtFitOptions){params[i], .threads = 3});
            assert_same_model(one, three);
        }
    }
}

PT_TEST(three_classes)
{
    g_autoptr(PtDataset) data = pt_dataset_new_dense(2);
    PtRandom random = pt_random(1, 0);
    const float centres[3][2] = {{8, 8}, {8, 0}, {0, 8}};
    for (uint32_t row = 0; row < 300; row++) {
        float values[2];
        for (int i = 0; i < 2; i++)
            values[i] = centres[row % 3][i] + (float)pt_random_normal(&random);
        pt_dataset_add(data, pt_row_dense(values, 2), row % 3, 1);
    }
    for (const PtLearner *const *learner = pt_learners(); *learner; learner++) {
        g_autoptr(PtClassifier) model = must_fit(*learner, data, (PtFitOptions){.params = quick(*learner)});
        g_autofree float *batch = pt_classifier_predict_batch(model, data, 1);
        float outputs[3];
        pt_classifier_predict(model, pt_dataset_row(data, 7), outputs);
        g_assert_cmpmem(outputs, sizeof outputs, batch + 7 * 3, sizeof outputs);
        for (int label = 0; label < 3; label++) {
            pt_classifier_predict(model, pt_row_dense(centres[label], 2), outputs);
            g_assert_cmpfloat_with_epsilon(outputs[0] + outputs[1] + outputs[2], 1, 1e-5);
            g_assert_cmpfloat(outputs[label], >, MAX(outputs[(label + 1) % 3], outputs[(label + 2) % 3]));
        }
    }
}

PT_TEST(contributions_add_up_to_the_score)
{
    g_autoptr(PtDataset) data = sample_rows(500, false, 1);
    const PtLearner *learners[] = {&pt_learner_boosting, &pt_learner_logistic, &pt_learner_forest};
    for (size_t i = 0; i < G_N_ELEMENTS(learners); i++) {
        g_autoptr(PtClassifier) model = must_fit(learners[i], data, (PtFitOptions){.params = quick(learners[i])});
        for (uint32_t row = 0; row < 20; row++) {
            float pushes[SAMPLE_FEATURES], p = pt_classifier_probability(model, pt_dataset_row(data, row));
            float score = pt_classifier_contributions(model, pt_dataset_row(data, row), row % 2, pushes);
            for (int feature = 0; feature < SAMPLE_FEATURES; feature++)
                score += pushes[feature];
            g_assert_cmpfloat_with_epsilon(learners[i] == &pt_learner_forest ? score : pt_sigmoid(score),
                                           row % 2 ? p : 1 - p, 1e-4);
        }
    }
}

PT_TEST(odd_rows_give_a_probability)
{
    const float odd[] = {NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 1e-44F, 0};
    for (int shape = 0; shape < 8; shape++) {
        bool sparse = shape & 1, one_class = shape & 2, constant = shape & 4;
        g_autoptr(PtDataset) data = sparse ? pt_dataset_new_sparse(1) : pt_dataset_new_dense(1);
        for (uint32_t row = 0; row < 70; row++)
            pt_dataset_add(data, pt_row_dense(&odd[constant ? 6 : row % 7], 1), !one_class && row % 7 < 2, row % 5 > 0);
        for (const PtLearner *const *learner = pt_learners(); *learner; learner++) {
            g_autoptr(PtClassifier) model = must_fit(*learner, data, (PtFitOptions){.params = quick(*learner)});
            g_autofree float *scores = pt_classifier_predict_batch(model, data, 1);
            for (size_t row = 0; row < data->n_rows; row++)
                g_assert_true(scores[row] >= 0 && scores[row] <= (one_class ? 0.5 : 1));
        }
    }
}

static void assert_refused(const PtDataset *data, const char *params, PtErrorCode code, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(pt_classifier_fit(&pt_learner_tree, data, &(PtFitOptions){.params = params}, &error));
    g_assert_error(error, PT_ERROR, (int)code);
    g_assert_cmpstr(error->message, ==, message);
}

PT_TEST(bad_input_is_named)
{
    g_autoptr(PtDataset) data = pt_dataset_new_dense(1);
    assert_refused(data, NULL, PT_ERROR_INPUT, "there are no rows to learn from; give some");
    pt_dataset_add(data, pt_row_dense(&(float){1}, 1), 0, -1);
    assert_refused(data, NULL, PT_ERROR_INPUT, "row 1 has weight -1; weights run from 0 to 1e18");
    assert_refused(data, "size=3", PT_ERROR_USAGE,
                   "there is no setting 'size'; this learner has depth, min_leaf, shrinkage, bins");
    assert_refused(data, "bins=2.5", PT_ERROR_USAGE, "bins cannot be '2.5'; give a whole number from 2 to 255");
    assert_refused(data, "depth", PT_ERROR_USAGE, "'depth' is not a setting; write name=value");
}

PT_TEST(settings_read_back)
{
    PtParams params = pt_params_defaults(pt_learner_boosting.params);
    g_assert_true(pt_params_parse(&params, " Trees = 7,  learning-rate=0.05 l2=1", NULL));
    g_autofree char *text = pt_params_format(&params);
    g_assert_cmpstr(text, ==, "trees=7 learning_rate=0.05");
    PtParamSpec spec = {"x", "", 1, 0, 1000, 1, 100, .logarithmic = true};
    g_assert_cmpfloat_with_epsilon(pt_param_search_value(&spec, 0.5), 10, 1e-9);
}
