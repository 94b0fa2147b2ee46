/* Folds, and the search over settings. */
#include "harness.h"
#include "learn/search.h"
#include "learn/splits.h"

#include <math.h>

PT_TEST(folds_keep_classes_even_and_groups_whole)
{
    uint32_t labels[200], groups[200];
    for (uint32_t row = 0; row < 200; row++) {
        groups[row] = row % 40 * 7919;
        labels[row] = row % 40 < 5;
    }
    for (int grouped = 0; grouped < 2; grouped++) {
        g_autoptr(PtFolds) folds = grouped ? pt_folds_by_group(labels, groups, 200, 2, 5, 1, NULL)
                                           : pt_folds_stratified(labels, 200, 2, 5, 1, NULL);
        unsigned tested_in[200] = {0};
        for (unsigned i = 0; i < 5; i++) {
            const PtFold *fold = &folds->folds[i];
            unsigned rare = 0;
            for (size_t j = 0; j < fold->n_test; j++) {
                g_assert_cmpuint(tested_in[fold->test[j]], ==, 0);
                tested_in[fold->test[j]] = i + 1;
                rare += labels[fold->test[j]];
            }
            g_assert_true(rare == 5 && fold->n_test == 40 && fold->n_train == 160);
            for (size_t j = 0; j < fold->n_train; j++)
                g_assert_cmpuint(tested_in[fold->train[j]], !=, i + 1);
        }
        for (unsigned row = 40; grouped && row < 200; row++)
            g_assert_cmpuint(tested_in[row], ==, tested_in[row - 40]);
    }
}

PT_TEST(time_folds_train_only_on_the_past)
{
    double times[100];
    for (int row = 0; row < 100; row++)
        times[row] = row * 5 % 13;
    g_autoptr(PtFolds) folds = pt_folds_in_time(times, 100, 4, NULL);
    g_assert_cmpuint(folds->count, ==, 4);
    for (const PtFold *fold = folds->folds; fold < folds->folds + 4; fold++)
        for (size_t i = 0; i < fold->n_train; i++)
            for (size_t j = 0; j < fold->n_test; j++)
                g_assert_cmpfloat(times[fold->train[i]], <, times[fold->test[j]]);
    g_assert_cmpuint(folds->folds[3].n_train + folds->folds[3].n_test, ==, 100);
    g_assert_null(pt_folds_in_time((double[]){1, 1, 1, 1}, 4, 2, NULL));
}

static const PtParamSpec specs[] = {
    {"size", "", 10, 1, 1000, 1, 1000, .integer = true, .logarithmic = true, .costly = true},
    {"rate", "", 0.1, 0, 1, 0, 1, .integer = false},
    {0},
};

/* Peaks at size 100 and rate 0.7, and is higher in later spaces. */
static bool score_hill(PtTrial *trial, G_GNUC_UNUSED void *data, G_GNUC_UNUSED GError **error)
{
    trial->score = 10.0 * trial->space - fabs(log10(trial->params.values[0]) - 2) - fabs(trial->params.values[1] - 0.7);
    return true;
}

static GArray *search(PtSearchMethod method, const char *text, unsigned n_spaces, unsigned trials)
{
    g_autoptr(PtSpace) space = pt_space_new(specs, text, NULL);
    return pt_search_run(&(PtSearch){(PtSpace *[]){space, space}, n_spaces, method, trials, 1, score_hill, NULL}, NULL);
}

PT_TEST(each_search_climbs_within_its_budget)
{
    for (PtSearchMethod method = PT_SEARCH_GRID; method <= PT_SEARCH_FRUGAL; method++) {
        g_autoptr(GArray) trials = search(method, NULL, 2, 60);
        g_assert_cmpuint(trials->len, ==, 60);
        double best = 0;
        unsigned in_weak_space = 0;
        for (unsigned i = 0; i < trials->len; i++) {
            best = fmax(best, g_array_index(trials, PtTrial, i).score);
            in_weak_space += g_array_index(trials, PtTrial, i).space == 0;
        }
        g_assert_cmpfloat(best, >, method == PT_SEARCH_FRUGAL ? 9.8 : 9.5);
        g_assert_cmpuint(in_weak_space, ==, method == PT_SEARCH_FRUGAL ? 2 : 30);
        if (method != PT_SEARCH_GRID)
            g_assert_cmpfloat(g_array_index(trials, PtTrial, 0).params.values[0], ==,
                              method == PT_SEARCH_FRUGAL ? 1 : 10);
    }
}

PT_TEST(listed_values_are_each_tried_once)
{
    for (PtSearchMethod method = PT_SEARCH_GRID; method <= PT_SEARCH_FRUGAL; method++) {
        g_autoptr(GArray) trials = search(method, "size=2|3|5 rate=0|1", 1, 50);
        double sum = 0;
        for (const PtTrial *trial = (PtTrial *)trials->data; trial < (PtTrial *)trials->data + trials->len; trial++)
            sum += trial->params.values[0] + 100 * trial->params.values[1];
        g_assert_cmpuint(trials->len, ==, 6);
        g_assert_cmpfloat(sum, ==, 320);
    }
    g_assert_null(search(PT_SEARCH_GRID, "size=2|3|5 rate=0|1", 1, 5));
    g_assert_null(pt_space_new(specs, "size=2|x", NULL));
}
