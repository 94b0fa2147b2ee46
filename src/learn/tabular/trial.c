#include "learn/tabular/trial.h"

#include "learn/random.h"
#include "learn/splits.h"

enum {
    FOLDS = 5,
    FEWEST_ROWS = 20,
    ENOUGH_HELD_OUT = 1000,
    ENOUGH_OF_A_CLASS = 30,
    MANY_ROWS = 250000, /* past this, the rows held out are not missed, and the trial model is kept */
    HELD_OUT_OF_MANY = 20000,
};

typedef struct {
    const PtDataset *data;
    const PtRecipe *recipe;
    unsigned done, planned; /* fits */
    const PtSourceRows *source;
    const double *times;
    const double *horizon; /* while the newest rows are held out, the time of their first */
} Fitting;

void pt_trial_clear(PtTrialOutputs *trial)
{
    g_clear_pointer(&trial->outputs, g_array_unref);
    g_clear_pointer(&trial->labels, g_array_unref);
}

static void report(double fraction, void *data)
{
    const Fitting *fitting = data;
    if (fitting->recipe->progress)
        fitting->recipe->progress((fitting->done + fraction) / fitting->planned, fitting->recipe->progress_data);
}

static PtDataset *resample(const PtRecipe *recipe, const PtDataset *rows)
{
    PtResampleOptions options = {.seed = recipe->seed, .threads = recipe->threads};
    return recipe->resampler != &pt_resampler_none && rows->n_rows ? recipe->resampler->apply(rows, &options) : NULL;
}

static PtClassifier *fit_with_source(const Fitting *fitting, const PtDataset *target, const PtFitOptions *options,
                                     GError **error)
{
    const PtRecipe *recipe = fitting->recipe;
    g_autoptr(PtDataset) source = pt_source_rows_before(fitting->source, fitting->horizon);
    g_autoptr(PtDataset) resampled = resample(recipe, source);
    return pt_transfer_fit(recipe->transfer, recipe->learner, resampled ? resampled : source, target, options, error);
}

static PtClassifier *fit_once(Fitting *fitting, const PtDataset *train, GError **error)
{
    const PtRecipe *recipe = fitting->recipe;
    g_autoptr(PtDataset) resampled = resample(recipe, train);
    train = resampled ? resampled : train;
    PtFitOptions options = {.params = recipe->params,
                            .seed = recipe->seed,
                            .threads = recipe->threads,
                            .progress = report,
                            .progress_data = fitting};
    PtClassifier *model = recipe->transfer ? fit_with_source(fitting, train, &options, error)
                                           : pt_classifier_fit(recipe->learner, train, &options, error);
    fitting->done++;
    return model;
}

static PtClassifier *try_fold(Fitting *fitting, const PtFold *fold, PtTrialOutputs *trial, GError **error)
{
    g_autoptr(PtDataset) train = pt_dataset_subset(fitting->data, fold->train, fold->n_train);
    g_autoptr(PtDataset) test = pt_dataset_subset(fitting->data, fold->test, fold->n_test);
    fitting->horizon = trial->newest && fitting->times ? &fitting->times[fold->test[0]] : NULL;
    PtClassifier *model = fit_once(fitting, train, error);
    fitting->horizon = NULL;
    if (!model)
        return NULL;
    g_autofree float *outputs = pt_classifier_predict_batch(model, test, fitting->recipe->threads);
    g_array_append_vals(trial->outputs, outputs, (unsigned)(test->n_rows * pt_output_count(test->n_classes)));
    g_array_append_vals(trial->labels, test->labels, (unsigned)test->n_rows);
    return model;
}

static PtClassifier *fit_many(Fitting *fitting, PtTrialOutputs *trial, GError **error)
{
    size_t n_rows = fitting->data->n_rows, n_test = HELD_OUT_OF_MANY, n_train = 0;
    g_autofree uint32_t *test = pt_rows_sample((PtRowList){NULL, n_rows}, &n_test);
    g_autofree uint32_t *train = g_new(uint32_t, n_rows);
    for (uint32_t row = 0; row < n_rows; row++)
        if (row - n_train == n_test || test[row - n_train] != row)
            train[n_train++] = row;
    return try_fold(fitting, &(PtFold){train, test, n_train, n_test}, trial, error);
}

/* How many of these rows are not of their commonest class. */
static size_t count_minority(const PtDataset *data, size_t first, size_t end)
{
    g_autofree size_t *counts = g_new0(size_t, data->n_classes);
    size_t most = 0;
    for (size_t row = first; row < end; row++) {
        counts[data->labels[row]]++;
        most = MAX(most, counts[data->labels[row]]);
    }
    return end - first - most;
}

static bool run_trial(Fitting *fitting, bool in_time_order, PtTrialOutputs *trial, GError **error)
{
    const PtDataset *data = fitting->data;
    size_t n_rows = data->n_rows, cut = n_rows - n_rows / FOLDS, minority = count_minority(data, 0, n_rows);
    if (n_rows < FEWEST_ROWS || minority < FOLDS)
        return true;
    trial->newest = in_time_order && count_minority(data, cut, n_rows) >= ENOUGH_OF_A_CLASS &&
                    count_minority(data, 0, cut) >= ENOUGH_OF_A_CLASS;
    g_autoptr(PtFolds) folds =
        trial->newest ? NULL
                      : pt_folds_stratified(data->labels, n_rows, data->n_classes, FOLDS, fitting->recipe->seed, NULL);
    g_autofree uint32_t *all = pt_range_new(n_rows);
    PtFold last_part = {all, all + cut, cut, n_rows - cut};
    size_t wanted = MAX(FOLDS * ENOUGH_HELD_OUT / n_rows, FOLDS * ENOUGH_OF_A_CLASS / minority) + 1;
    unsigned count = folds ? (unsigned)MIN(wanted, FOLDS) : 1;
    fitting->planned += count;
    for (unsigned i = 0; i < count; i++) {
        g_autoptr(PtClassifier) model = try_fold(fitting, folds ? &folds->folds[i] : &last_part, trial, error);
        if (!model)
            return false;
    }
    return true;
}

PtClassifier *pt_fit_with_trial(const PtTrialRows *rows, const PtRecipe *recipe, PtTrialOutputs *trial, GError **error)
{
    const PtDataset *data = rows->data;
    Fitting fitting = {data, recipe, 0, 1, rows->source, rows->times, NULL};
    *trial =
        (PtTrialOutputs){g_array_new(FALSE, FALSE, sizeof(float)), g_array_new(FALSE, FALSE, sizeof(uint32_t)), false};
    if (!recipe->bare && data->n_rows > MANY_ROWS)
        return fit_many(&fitting, trial, error);
    return recipe->bare || run_trial(&fitting, rows->in_time_order, trial, error) ? fit_once(&fitting, data, error)
                                                                                  : NULL;
}
