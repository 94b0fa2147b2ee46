#include "harness.h"
#include "learn/random.h"
#include "learn/rising_row.h"

enum {
    FEATURES = 6,
    STEPS = 40,
};

static PtClassifier *fit_counts(const PtLearner *learner, PtRandom *random)
{
    g_autoptr(PtDataset) rows = pt_dataset_new_dense(FEATURES);
    for (int row = 0; row < 300; row++) {
        float values[FEATURES];
        for (int i = 0; i < FEATURES; i++)
            values[i] = (float)pt_random_below(random, 12);
        pt_dataset_add(rows, pt_row_dense(values, FEATURES), values[0] + values[1] > values[2] + values[3], 1);
    }
    return pt_classifier_fit(learner, rows, &(PtFitOptions){.params = "trees=20"}, NULL);
}

PT_TEST(a_rising_row_gets_exactly_the_models_answer)
{
    PtRandom random = pt_random(1, 0);
    for (int boosted = 0; boosted < 2; boosted++) {
        g_autoptr(PtClassifier) model = fit_counts(boosted ? &pt_learner_boosting : &pt_learner_forest, &random);
        float values[FEATURES] = {0};
        g_autoptr(PtRisingRow) row = pt_rising_row_new(pt_classifier_ensemble(model), values, FEATURES);
        for (int step = 1; step < 10 * STEPS; step++) {
            uint32_t first = pt_random_below(&random, FEATURES), second = pt_random_below(&random, FEATURES);
            values[first]++;
            values[second]++;
            pt_rising_row_rose(row, first);
            pt_rising_row_rose(row, second);
            if (step % STEPS == 0) {
                for (int i = 0; i < FEATURES; i++)
                    values[i] = (float)pt_random_below(&random, 3);
                pt_rising_row_restart(row);
            }
            g_assert_cmpfloat(pt_rising_row_probability(row), ==,
                              pt_classifier_probability(model, pt_row_dense(values, FEATURES)));
        }
    }
}
