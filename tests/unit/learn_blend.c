#include "harness.h"
#include "learn_samples.h"

typedef double (*Margin)(const float *values);

static double slope(const float *values)
{
    return 2 * values[0] - values[1];
}

/* No linear model can rank this. */
static double saddle(const float *values)
{
    return values[0] * values[1] > 0 ? 3 : -3;
}

static PtDataset *rows_of(Margin margin, size_t count, uint64_t seed)
{
    PtDataset *data = pt_dataset_new_dense(3);
    PtRandom random = pt_random(seed, 0);
    for (size_t row = 0; row < count; row++) {
        float values[3];
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
            values[i] = (float)pt_random_normal(&random);
        pt_dataset_add(data, pt_row_dense(values, 3), pt_random_uniform(&random) < pt_sigmoid((float)margin(values)),
                       1);
    }
    return data;
}

static double blend_auc(Margin margin, size_t count, const char *params)
{
    g_autoptr(PtDataset) train = rows_of(margin, count, 1);
    g_autoptr(PtDataset) test = rows_of(margin, 2000, 2);
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_blend, train, (PtFitOptions){.params = params});
    return auc_on(model, test);
}

PT_TEST(blend_leans_on_the_half_that_suits_the_rows)
{
    g_assert_cmpfloat(blend_auc(saddle, 1500, "tree_share=0"), <, 0.6);
    g_assert_cmpfloat(blend_auc(saddle, 1500, NULL), >, 0.9);
    g_assert_cmpfloat(blend_auc(slope, 300, NULL), >, blend_auc(slope, 300, "tree_share=0") - 0.01);
}

PT_TEST(blend_learns_from_rows_too_few_for_a_trial)
{
    g_assert_cmpfloat(blend_auc(slope, 30, NULL), >, 0.75);
}

PT_TEST(blend_stays_finite_far_outside_its_rows)
{
    g_autoptr(PtDataset) train = rows_of(slope, 500, 1);
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_blend, train, (PtFitOptions){0});
    g_assert_cmpfloat(pt_classifier_probability(model, pt_row_dense((float[]){1e30F, -1e30F, 0}, 3)), >, 0.9);
    g_assert_cmpfloat(pt_classifier_probability(model, pt_row_dense((float[]){-1e30F, 1e30F, 0}, 3)), <, 0.1);
    g_assert_cmpfloat_with_epsilon(pt_classifier_probability(model, pt_row_dense((float[]){NAN, NAN, NAN}, 3)), 0.5,
                                   0.4);
}

PT_TEST(blend_credits_the_feature_that_decides)
{
    g_autoptr(PtDataset) train = rows_of(slope, 500, 1);
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_blend, train, (PtFitOptions){0});
    float parts[3] = {0};
    pt_classifier_contributions(model, pt_row_dense((float[]){2, 1, 2}, 3), 1, parts);
    g_assert_cmpfloat(parts[0], >, 4 * fabsf(parts[2]));
    g_assert_cmpfloat(parts[1], <, 0);
}
