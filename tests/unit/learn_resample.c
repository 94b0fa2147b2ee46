#include "harness.h"
#include "learn/resample.h"
#include "learn_samples.h"

/* Of 600 rows, 480 are of class 0, 90 of class 1 and 30 of class 2. Each class lies on its own stretch of a line. */
static PtDataset *unequal_rows(bool sparse)
{
    PtDataset *data = sparse ? pt_dataset_new_sparse(3) : pt_dataset_new_dense(3);
    for (uint32_t row = 0; row < 600; row++) {
        uint32_t label = (row % 20 < 4) + (row % 20 == 0);
        float place = (float)(1000 * label + row);
        pt_dataset_add(data, pt_row_dense((float[]){place, 2 * place, row % 3 ? 0 : NAN}, 3), label, 1);
    }
    return data;
}

PT_TEST(classes_come_out_equal_at_any_thread_count)
{
    const double sizes[] = {0, 200, 0, 30, 480, 480, 255};
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) train = unequal_rows(sparse);
        for (size_t i = 0; pt_resamplers()[i]; i++) {
            const PtResampler *resampler = pt_resamplers()[i];
            g_autoptr(PtDataset) one = resampler->apply(train, &(PtResampleOptions){.seed = 3, .threads = 1});
            g_autoptr(PtDataset) three = resampler->apply(train, &(PtResampleOptions){.seed = 3, .threads = 3});
            double weights[3], before[] = {480, 90, 30};
            pt_dataset_class_weights(one, weights);
            for (int label = 0; label < 3; label++)
                g_assert_cmpfloat_with_epsilon(weights[label], resampler->changes_odds ? sizes[i] : before[label],
                                               0.01);
            for (size_t row = 0; row < one->n_rows; row++) {
                float place = pt_row_value(pt_dataset_row(one, row), 0);
                g_assert_cmpfloat(place, ==, pt_row_value(pt_dataset_row(three, row), 0));
                g_assert_cmpfloat(2 * place, ==, pt_row_value(pt_dataset_row(one, row), 1));
                g_assert_cmpuint((uint32_t)(place / 1000), ==, one->labels[row]);
            }
        }
    }
}

PT_TEST(smote_makes_new_rows_near_old_ones)
{
    g_autoptr(PtDataset) train = pt_dataset_new_dense(1);
    for (uint32_t row = 0; row < 120; row++)
        pt_dataset_add(train, pt_row_dense(&(float){(float)(row % 2 * 1000 + row)}, 1), row < 20, 1);
    g_autoptr(PtDataset) out = pt_resampler_smote.apply(train, &(PtResampleOptions){.ratio = 0.5});
    g_assert_cmpuint(out->n_rows, ==, 150);
    for (size_t row = train->n_rows; row < out->n_rows; row++) {
        float place = pt_dataset_row(out, row).values[0];
        g_assert_true(place != floorf(place) && (place < 18 || (place > 1001 && place < 1019)));
    }
}

PT_TEST(tiny_classes_survive)
{
    g_autoptr(PtDataset) all = unequal_rows(false);
    for (size_t count = 1; count < 9; count++) {
        g_autoptr(PtDataset) train = pt_dataset_subset(all, NULL, count);
        for (const PtResampler *const *resampler = pt_resamplers(); *resampler; resampler++) {
            g_autoptr(PtDataset) out = (*resampler)->apply(train, &(PtResampleOptions){0});
            double weights[3];
            pt_dataset_class_weights(out, weights);
            g_assert_cmpfloat(weights[2], >, 0);
        }
    }
}

PT_TEST(threshold_moves_to_the_class_share)
{
    g_assert_cmpuint(pt_balanced_choice((float[]){0.2F}, (double[]){0.9, 0.1}, 2), ==, 1);
    g_assert_cmpuint(pt_balanced_choice((float[]){0.05F}, (double[]){0.9, 0.1}, 2), ==, 0);
    g_assert_cmpuint(pt_balanced_choice((float[]){0.7F, 0.1F, 0.2F}, (double[]){0.8, 0.1, 0.1}, 3), ==, 2);
}
