#include "harness.h"
#include "learn/ensemble.h"
#include "learn/trees/grower.h"
#include "learn_samples.h"

static PtDataset *one_feature(const float *values, const uint32_t *labels, size_t count)
{
    PtDataset *data = pt_dataset_new_dense(1);
    for (size_t i = 0; i < count; i++)
        pt_dataset_add(data, pt_row_dense(&values[i], 1), labels[i], 1);
    return data;
}

static float probability_at(const PtClassifier *model, float value)
{
    return pt_classifier_probability(model, pt_row_dense(&value, 1));
}

PT_TEST(one_boosting_step_worked_by_hand)
{
    g_autoptr(PtDataset) data = one_feature((float[]){1, 2, 3, 4}, (uint32_t[]){0, 0, 1, 1}, 4);
    g_autoptr(PtClassifier) model =
        must_fit(&pt_learner_boosting, data, (PtFitOptions){.params = "trees=1 min_leaf=1 learning_rate=0.3"});
    const PtTree *tree = pt_classifier_ensemble(model)->trees;
    g_assert_cmpuint(tree->n_nodes, ==, 3);
    g_assert_cmpfloat(tree->nodes[0].threshold, ==, 2.5);
    /* Each side has gradient 1 and hessian 0.5, and l2 is 1. */
    g_assert_cmpfloat_with_epsilon(tree->nodes[0].gain, 2 / 1.5, 1e-6);
    g_assert_cmpfloat_with_epsilon(tree->nodes[tree->nodes[0].right].value, 0.3 / 1.5, 1e-6);
}

PT_TEST(missing_values_go_where_they_belong)
{
    const float values[] = {1, 1, 1, 2, 2, 2, 2, NAN, NAN};
    const uint32_t cases[][9] = {{1, 1, 1, 0, 0, 0, 0, 1, 1}, {1, 1, 1, 0, 0, 0, 0, 0, 0}, {0, 0, 0, 0, 0, 0, 0, 1, 1}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        g_autoptr(PtDataset) data = one_feature(values, cases[i / 2], 9);
        g_autoptr(PtClassifier) model =
            i % 2 ? must_fit(&pt_learner_tree, data, (PtFitOptions){.params = "depth=1"})
                  : must_fit(&pt_learner_boosting, data,
                             (PtFitOptions){.params = "trees=1 leaves=2 min_leaf=1 l2=0 learning_rate=1"});
        for (size_t row = 0; row < 9; row++)
            g_assert_cmpuint(probability_at(model, values[row]) > 0.5, ==, cases[i / 2][row]);
    }
    g_autoptr(PtDataset) complete = one_feature(values, cases[0], 4);
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_tree, complete, (PtFitOptions){.params = "shrinkage=0"});
    g_assert_cmpfloat(probability_at(model, NAN), ==, 1); /* with the most rows */
}

PT_TEST(an_unlimited_tree_fits_its_rows)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) data = sample_rows(1500, sparse, 1);
        g_autoptr(PtClassifier) tree = must_fit(&pt_learner_tree, data, (PtFitOptions){.params = "shrinkage=0"});
        g_autoptr(PtClassifier) forest =
            must_fit(&pt_learner_forest, data, (PtFitOptions){.params = "trees=1 row_share=0"});
        g_assert_cmpfloat(auc_on(tree, data), >, 0.9999);
        g_assert_cmpfloat(auc_on(forest, data), >, 0.9999);
    }
}

PT_TEST(sparse_and_dense_rows_give_one_model)
{
    g_autoptr(PtDataset) dense = sample_rows(4000, false, 1);
    g_autoptr(PtDataset) sparse = sample_rows(4000, true, 1);
    g_autoptr(PtClassifier) from_dense = must_fit(&pt_learner_boosting, dense, (PtFitOptions){.params = "trees=5"});
    g_autoptr(PtClassifier) from_sparse = must_fit(&pt_learner_boosting, sparse, (PtFitOptions){.params = "trees=5"});
    assert_same_model(from_dense, from_sparse);
}

/* The two ways of finding splits check each other, and each node's value is checked against its rows. */
PT_TEST(kept_and_sampled_histograms_grow_one_tree)
{
    enum {
        ROWS = 3000
    };
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) data = sample_rows(ROWS, sparse, 1);
        g_autoptr(PtBins) bins = pt_bins_new(data, 255, 1, NULL);
        float gradients[ROWS], scores[2][ROWS] = {0};
        PtRandom random = pt_random(1, 0);
        for (size_t row = 0; row < ROWS; row++)
            gradients[row] = (float)(data->labels[row] + pt_random_normal(&random));
        for (uint32_t sampled = 0; sampled < 2; sampled++) {
            PtGrowRules rules = {.max_leaves = 20, .min_leaf = 30, .split_columns = sampled * SAMPLE_FEATURES};
            g_autoptr(PtGrower) grower = pt_grower_new(bins, &rules, NULL);
            PtTree tree = pt_grow_from_gradients(grower, gradients, data->weights, &random);
            pt_grower_add_leaves(grower, &tree, scores[sampled]);
            g_assert_cmpuint(tree.n_nodes, ==, 39);
            double sums[39] = {0}, counts[39] = {0};
            for (size_t row = 0; row < ROWS; row++) {
                uint32_t leaf = pt_tree_leaf(&tree, pt_dataset_row(data, row));
                sums[leaf] += gradients[row] + scores[sampled][row];
                counts[leaf]++;
            }
            for (int node = 0; node < 39; node++)
                g_assert_true(tree.nodes[node].left || (counts[node] >= 30 && fabs(sums[node]) < 1e-3));
            pt_tree_clear(&tree);
        }
        g_assert_cmpmem(scores[0], sizeof scores[0], scores[1], sizeof scores[1]);
    }
}

PT_TEST(a_weight_counts_as_repeated_rows)
{
    g_autoptr(PtDataset) data = one_feature((float[]){1, 1, 2, 2}, (uint32_t[]){0, 1, 0, 1}, 4);
    g_autoptr(PtDataset) repeated = pt_dataset_subset(data, (uint32_t[]){0, 1, 1, 1, 2}, 5);
    data->weights[1] = 3;
    data->weights[3] = 0;
    g_autoptr(PtClassifier) weighted = must_fit(&pt_learner_tree, data, (PtFitOptions){.params = "shrinkage=0"});
    g_autoptr(PtClassifier) counted = must_fit(&pt_learner_tree, repeated, (PtFitOptions){.params = "shrinkage=0"});
    g_assert_cmpfloat(probability_at(weighted, 1), ==, 0.75);
    assert_same_model(weighted, counted);
}

PT_TEST(monotone_features_never_turn)
{
    /* Feature 5 is noise, and feature 1 truly works the other way. */
    const int8_t monotone[SAMPLE_FEATURES] = {[0] = 1, [1] = 1, [2] = -1, [5] = -1};
    g_autoptr(PtDataset) data = sample_rows(2000, false, 1);
    const PtLearner *learners[] = {&pt_learner_boosting, &pt_learner_forest};
    for (size_t i = 0; i < G_N_ELEMENTS(learners); i++) {
        g_autoptr(PtClassifier) model = must_fit(learners[i], data, (PtFitOptions){"trees=16", .monotone = monotone});
        g_assert_cmpfloat(auc_on(model, data), >, 0.8);
        for (size_t trial = 0; trial < 600; trial++) {
            float values[SAMPLE_FEATURES], last = -1;
            size_t feature = trial % 6;
            memcpy(values, pt_dataset_row(data, trial).values, sizeof values);
            for (int step = -12; monotone[feature] && step <= 12; step++) {
                values[feature] = (float)(step * monotone[feature]) / 4;
                float now = pt_classifier_probability(model, pt_row_dense(values, SAMPLE_FEATURES));
                g_assert_cmpfloat(now, >=, last);
                last = now;
            }
        }
    }
}

PT_TEST(early_stopping_keeps_the_best_round)
{
    g_autoptr(PtDataset) train = sample_rows(500, false, 1);
    g_autoptr(PtDataset) validation = sample_rows(500, false, 2);
    g_autoptr(PtClassifier) stopped =
        must_fit(&pt_learner_boosting, train, (PtFitOptions){"trees=1000 learning_rate=0.3", .validation = validation});
    uint32_t n_trees = pt_classifier_ensemble(stopped)->n_trees;
    g_assert_true(n_trees > 3 && n_trees < 40);
    g_autofree char *params = g_strdup_printf("trees=%u learning_rate=0.3", n_trees);
    g_autoptr(PtClassifier) fixed = must_fit(&pt_learner_boosting, train, (PtFitOptions){.params = params});
    assert_same_model(stopped, fixed);
}

PT_TEST(initial_margins_are_corrected)
{
    g_autoptr(PtDataset) data = one_feature((float[]){0, 0, 0, 0}, (uint32_t[]){0, 1, 0, 1}, 4);
    g_autoptr(PtClassifier) model =
        must_fit(&pt_learner_boosting, data, (PtFitOptions){"l2=0", .initial_margins = (float[]){2, 2, 2, 2}});
    g_assert_cmpfloat_with_epsilon(pt_ensemble_score(pt_classifier_ensemble(model), pt_dataset_row(data, 0)), -2, 1e-3);
}

static void squared_error(const float *scores, float *gradients, float *hessians, size_t count, void *targets)
{
    for (size_t i = 0; i < count; i++) {
        gradients[i] = scores[i] - ((const float *)targets)[i];
        hessians[i] = 1;
    }
}

PT_TEST(a_custom_loss_is_followed)
{
    float targets[] = {500, -3, 0.25F};
    g_autoptr(PtDataset) data = one_feature((float[]){1, 2, 3}, (uint32_t[]){0, 0, 0}, 3);
    g_autoptr(PtClassifier) model =
        must_fit(&pt_learner_boosting, data,
                 (PtFitOptions){"learning_rate=0.5 min_leaf=1", .gradients = squared_error, .gradients_data = targets});
    for (size_t row = 0; row < 3; row++)
        g_assert_cmpfloat_with_epsilon(pt_ensemble_score(pt_classifier_ensemble(model), pt_dataset_row(data, row)),
                                       targets[row], 1e-3);
}

PT_TEST(a_rare_value_among_many_rows_is_found)
{
    enum {
        ROWS = 400000
    };
    g_autoptr(PtDataset) data = pt_dataset_new_take(g_new0(float, ROWS), ROWS, 1);
    data->storage->values[123457] = 1;
    data->labels[123457] = 1;
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_tree, data, (PtFitOptions){.params = "shrinkage=0"});
    g_assert_cmpfloat(probability_at(model, 1), ==, 1);
}

PT_TEST(shrinkage_worked_by_hand)
{
    g_autoptr(PtDataset) data = one_feature((float[]){1, 2, 3, 4}, (uint32_t[]){0, 0, 0, 1}, 4);
    /* From the root's 0.25 a step keeps 4 / (4 + shrinkage), and the shrinkage is at most 4 / 20. */
    g_autoptr(PtClassifier) slight = must_fit(&pt_learner_tree, data, (PtFitOptions){.params = "shrinkage=0.1"});
    g_assert_cmpfloat_with_epsilon(probability_at(slight, 4), 0.25 + 0.75 * 4 / 4.1, 1e-5);
    g_autoptr(PtClassifier) capped = must_fit(&pt_learner_tree, data, (PtFitOptions){0});
    g_assert_cmpfloat_with_epsilon(probability_at(capped, 1), 0.25 - 0.25 * 4 / 4.2, 1e-5);
}

PT_TEST(shrinkage_ranks_new_rows_better)
{
    g_autoptr(PtDataset) train = sample_rows(2000, false, 1);
    g_autoptr(PtDataset) test = sample_rows(1000, false, 2);
    g_autoptr(PtClassifier) raw = must_fit(&pt_learner_tree, train, (PtFitOptions){.params = "shrinkage=0"});
    g_autoptr(PtClassifier) shrunk = must_fit(&pt_learner_tree, train, (PtFitOptions){0});
    g_assert_cmpfloat(auc_on(shrunk, test), >, auc_on(raw, test) + 0.05);
}

static float first_cut(const PtDataset *data, const char *params, uint64_t seed)
{
    g_autoptr(PtClassifier) model =
        must_fit(&pt_learner_boosting, data, (PtFitOptions){.params = params, .seed = seed});
    return pt_classifier_ensemble(model)->trees->nodes[0].threshold;
}

PT_TEST(random_cuts_follow_the_seed_and_not_the_labels)
{
    g_autoptr(PtDataset) data = pt_dataset_new_dense(1);
    for (int i = 0; i < 100; i++)
        pt_dataset_add(data, pt_row_dense(&(float){(float)i}, 1), i >= 50, 1);
    const char *params = "trees=1 leaves=2 min_leaf=1 random_cuts=1";
    unsigned quarters = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        g_assert_cmpfloat(first_cut(data, "trees=1 leaves=2 min_leaf=1", seed), ==, 49.5);
        float cut = first_cut(data, params, seed);
        g_assert_cmpfloat(first_cut(data, params, seed), ==, cut);
        quarters |= 1U << (unsigned)(cut / 25);
    }
    g_assert_cmpuint(quarters, ==, 0xf);
}

PT_TEST(random_cuts_learn_alike_at_any_thread_count)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) train = sample_rows(30000, sparse, 1);
        g_autoptr(PtDataset) test = sample_rows(1000, sparse, 2);
        const char *params = "trees=12 learning_rate=0.4 random_cuts=1";
        g_autoptr(PtClassifier) one = must_fit(&pt_learner_boosting, train, (PtFitOptions){params, .threads = 1});
        g_autoptr(PtClassifier) three = must_fit(&pt_learner_boosting, train, (PtFitOptions){params, .threads = 3});
        assert_same_model(one, three);
        g_assert_cmpfloat(auc_on(one, test), >, 0.88);
    }
}
