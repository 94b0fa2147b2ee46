/* The neighbour search, and the learners that rest on distances, counts and votes, against results worked by hand. */
#include "harness.h"
#include "learn/neighbours.h"
#include "learn_samples.h"

static PtDataset *random_points(size_t count, uint32_t width, bool sparse, uint64_t seed)
{
    PtDataset *data = sparse ? pt_dataset_new_sparse(width) : pt_dataset_new_dense(width);
    PtRandom random = pt_random(seed, 0);
    g_autofree float *values = g_new(float, width);
    for (size_t row = 0; row < count; row++) {
        for (uint32_t i = 0; i < width; i++)
            values[i] = (float)pt_random_below(&random, 9) - 4;
        pt_dataset_add(data, pt_row_dense(values, width), 0, 1);
    }
    return data;
}

static float distance(PtRow first, PtRow second, uint32_t width)
{
    float sum = 0;
    for (uint32_t i = 0; i < width; i++)
        sum += powf(pt_row_value(first, i) - pt_row_value(second, i), 2);
    return sum;
}

PT_TEST(neighbours_are_exact_in_every_layout)
{
    const uint32_t widths[] = {1, 4, 30, 6}, k = 7;
    for (size_t shape = 0; shape < G_N_ELEMENTS(widths); shape++) {
        g_autoptr(PtDataset) points = random_points(700, widths[shape], shape == 3, 1);
        g_autoptr(PtDataset) queries = random_points(37, widths[shape], shape == 3, 2);
        g_autoptr(PtNeighbours) neighbours = pt_neighbours_new(points);
        g_autofree PtNeighbour *found = pt_neighbours_find(neighbours, queries, k, 2);
        for (size_t q = 0; q < queries->n_rows; q++) {
            PtRow query = pt_dataset_row(queries, q);
            const PtNeighbour *nearest = found + q * k;
            int nearer = 0;
            for (size_t row = 0; row < points->n_rows; row++)
                nearer += distance(query, pt_dataset_row(points, row), widths[shape]) < nearest[k - 1].distance;
            for (uint32_t i = 0; i < k; i++) {
                g_assert_cmpfloat(distance(query, pt_dataset_row(points, nearest[i].row), widths[shape]), ==,
                                  nearest[i].distance);
                nearer -= nearest[i].distance < nearest[k - 1].distance;
            }
            g_assert_cmpint(nearer, ==, 0);
        }
    }
}

/* Class 0 at 0 and 2, class 1 at 4 and 6. */
static PtDataset *four_points(bool sparse)
{
    PtDataset *data = sparse ? pt_dataset_new_sparse(1) : pt_dataset_new_dense(1);
    for (uint32_t i = 0; i < 4; i++)
        pt_dataset_add(data, pt_row_dense(&(float){2 * (float)i}, 1), i / 2, 1);
    return data;
}

static float probability_at(const PtLearner *learner, const PtDataset *train, const char *params, float value)
{
    g_autoptr(PtClassifier) model = must_fit(learner, train, (PtFitOptions){.params = params});
    g_autoptr(PtDataset) query = (pt_dataset_is_sparse(train) ? pt_dataset_new_sparse : pt_dataset_new_dense)(1);
    pt_dataset_add(query, pt_row_dense(&value, 1), 0, 1);
    return pt_classifier_probability(model, pt_dataset_row(query, 0));
}

PT_TEST(small_cases_by_hand)
{
    for (int sparse = 0; sparse < 2; sparse++) {
        g_autoptr(PtDataset) data = four_points(sparse);
        /* Unit normals about 1 and 5 give log-odds 4x - 12, and the widest margin gives x - 3. */
        g_assert_cmpfloat_with_epsilon(probability_at(&pt_learner_gaussian_nb, data, NULL, 3.25F), pt_sigmoid(1), 1e-5);
        g_assert_cmpfloat_with_epsilon(probability_at(&pt_learner_gaussian_nb, data, NULL, NAN), 0.5, 1e-5);
        g_assert_cmpfloat_with_epsilon(probability_at(&pt_learner_poly_svm, data, "degree=1 cost=1000", 5),
                                       pt_sigmoid(2), 1e-3);
        g_assert_cmpfloat_with_epsilon(probability_at(&pt_learner_rbf_svm, data, "cost=1000", 4), pt_sigmoid(1), 1e-3);
        data->weights[1] = 6;
        g_assert_cmpfloat_with_epsilon(probability_at(&pt_learner_knn, data, "neighbours=3", 5), 0.25, 1e-6);
        const char *members = "knn=3 knn.neighbours=3 gaussian-nb=1";
        g_assert_cmpfloat_with_epsilon(probability_at(&pt_learner_vote, data, members, 5), 0.4375, 1e-4);
        g_autofree char *hard = g_strconcat(members, " voting=hard", NULL);
        g_assert_cmpfloat_with_epsilon(probability_at(&pt_learner_vote, data, hard, 5), 0.25, 1e-6);
    }
}

PT_TEST(multinomial_bayes_by_hand)
{
    g_autoptr(PtDataset) data = pt_dataset_new_sparse(100);
    pt_dataset_add(data, (PtRow){(float[]){3, 1}, (uint32_t[]){5, 9}, 2}, 0, 1);
    pt_dataset_add(data, (PtRow){(float[]){2}, (uint32_t[]){9}, 1}, 1, 1);
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_multinomial_nb, data, (PtFitOptions){0});
    /* Smoothed, feature 9 is a third of class 0 and three quarters of class 1. */
    float probability = pt_classifier_probability(model, (PtRow){(float[]){1, 4}, (uint32_t[]){9, 50}, 2});
    g_assert_cmpfloat_with_epsilon(probability, 9.0 / 13, 1e-6);
}

PT_TEST(a_weight_of_two_is_two_rows)
{
    g_autoptr(PtDataset) weighted = four_points(false);
    weighted->weights[1] = 2;
    g_autoptr(PtDataset) plain = four_points(false);
    g_autoptr(PtDataset) repeated = pt_dataset_subset(plain, (uint32_t[]){0, 1, 1, 2, 3}, 5);
    const PtLearner *learners[] = {&pt_learner_gaussian_nb, &pt_learner_multinomial_nb, &pt_learner_rbf_svm};
    for (size_t i = 0; i < G_N_ELEMENTS(learners); i++)
        g_assert_cmpfloat_with_epsilon(probability_at(learners[i], weighted, NULL, 3),
                                       probability_at(learners[i], repeated, NULL, 3), 2e-3);
}

PT_TEST(every_learner_can_vote)
{
    for (const PtLearner *const *learner = pt_learners(); *learner; learner++) {
        PtParams params = pt_params_defaults(pt_learner_vote.params);
        g_autofree char *member = g_strconcat((*learner)->name, "=1", NULL);
        g_assert_true(pt_params_parse(&params, member, NULL) == (*learner != &pt_learner_vote));
    }
}

PT_TEST(damaged_models_are_refused_or_harmless)
{
    g_autoptr(PtDataset) data = four_points(true);
    const char *members = "knn=1 rbf-svm=1 poly-svm=1 gaussian-nb=1 multinomial-nb=1";
    g_autoptr(PtClassifier) model = must_fit(&pt_learner_vote, data, (PtFitOptions){.params = members});
    g_autoptr(GByteArray) bytes = saved(model);
    for (unsigned at = 0; at < bytes->len; at++) {
        PtReader cut = pt_reader(bytes->data, at);
        g_assert_null(pt_classifier_load(&cut, NULL));
        for (unsigned bit = 1; bit < 256; bit *= 2) {
            bytes->data[at] ^= bit;
            PtReader in = pt_reader(bytes->data, bytes->len);
            g_autoptr(PtClassifier) loaded = pt_classifier_load(&in, NULL);
            if (loaded)
                g_assert_false(pt_classifier_probability(loaded, pt_dataset_row(data, 1)) < 0);
            bytes->data[at] ^= bit;
        }
    }
}
