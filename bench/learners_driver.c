/* Our side of bench/learners: learners_driver TRAIN TEST LEARNER SETTINGS THREADS REPEATS.
 * Prints the best seconds to fit, to predict all test rows and to predict them one by one, then the mean AUC.
 * With a resampler as LEARNER, it prints the best seconds to resample and the number of rows made.
 * A data file is little-endian: u32 rows and features, then per row a u32 label and count, that many u32 columns
 * unless the count is the number of features, and that many f32 values. */
#include "learn/learner.h"
#include "learn/metrics.h"
#include "learn/resample.h"
#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SINGLE_ROWS = 2000
};

static PtDataset *read_rows(const char *path, GError **error)
{
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &contents, &size, error))
        return NULL;
    PtReader in = pt_reader(contents, size);
    uint32_t n_rows = pt_get_u32(&in), n_features = pt_get_u32(&in);
    PtDataset *data = NULL;
    for (uint32_t r = 0; r < n_rows; r++) {
        uint32_t label = pt_get_u32(&in);
        PtRow row = {.count = pt_get_u32(&in)};
        if (row.count != n_features)
            row.columns = (const void *)pt_get_raw(&in, row.count * sizeof *row.columns);
        row.values = (const void *)pt_get_raw(&in, row.count * sizeof *row.values);
        g_assert(!in.failed);
        if (!data)
            data = row.columns ? pt_dataset_new_sparse(n_features) : pt_dataset_new_dense(n_features);
        pt_dataset_add(data, row, label, 1);
    }
    return data;
}

static bool resample(const PtResampler *resampler, char **arguments, GError **error)
{
    g_autoptr(PtDataset) train = read_rows(arguments[0], error);
    if (!train)
        return false;
    PtResampleOptions options = {.threads = (unsigned)strtoul(arguments[4], NULL, 10)};
    double best = INFINITY;
    size_t n_rows = 0;
    for (; options.seed < strtoul(arguments[5], NULL, 10); options.seed++) {
        Stopwatch watch = stopwatch_start(options.threads);
        g_autoptr(PtDataset) balanced = resampler->apply(train, &options);
        best = fmin(best, lap(&watch));
        n_rows = balanced->n_rows;
    }
    printf("%.5g %zu\n", best, n_rows);
    return true;
}

static bool run(char **arguments, GError **error)
{
    const PtResampler *resampler = pt_resampler_find(arguments[2], NULL);
    if (resampler)
        return resample(resampler, arguments, error);
    const PtLearner *learner = pt_learner_find(arguments[2], error);
    g_autoptr(PtDataset) train = learner ? read_rows(arguments[0], error) : NULL;
    g_autoptr(PtDataset) test = train ? read_rows(arguments[1], error) : NULL;
    if (!test)
        return false;
    PtFitOptions options = {.params = arguments[3], .threads = (unsigned)strtoul(arguments[4], NULL, 10)};
    double fit = INFINITY, batch = INFINITY, single = INFINITY, auc = 0;
    size_t n_single = MIN(test->n_rows, SINGLE_ROWS);
    unsigned long repeats = strtoul(arguments[5], NULL, 10);
    for (; options.seed < repeats; options.seed++) {
        Stopwatch watch = stopwatch_start(options.threads);
        g_autoptr(PtClassifier) model = pt_classifier_fit(learner, train, &options, error);
        if (!model)
            return false;
        fit = fmin(fit, lap(&watch));
        g_autofree float *scores = pt_classifier_predict_batch(model, test, options.threads);
        batch = fmin(batch, lap(&watch));
        for (size_t row = 0; row < n_single; row++)
            scores[row] = pt_classifier_probability(model, pt_dataset_row(test, row));
        single = fmin(single, lap(&watch));
        auc += pt_roc_auc((PtScored){scores, test->labels, NULL, test->n_rows}) / (double)repeats;
    }
    printf("%.5g %.5g %.5g %.5f\n", fit, batch, single / (double)n_single, auc);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 7 && run(argv + 1, &error))
        return EXIT_SUCCESS;
    g_printerr("%s\n", error ? error->message : "usage: learners_driver TRAIN TEST LEARNER SETTINGS THREADS REPEATS");
    return EXIT_FAILURE;
}
