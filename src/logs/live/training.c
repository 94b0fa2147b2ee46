#include "logs/live/training.h"

#include "base/file.h"
#include "logs/live/examples.h"
#include "logs/live/model.h"

/* Small trees and a strong penalty: what is particular to one system must not be learned. */
#define PARAMS "trees=300 learning_rate=0.07 leaves=6 min_hessian=3 l2=10 feature_share=0.5 bins=64"

static GPtrArray *list_sets(const char *folder, const char *const *without, GError **error)
{
    g_autoptr(GPtrArray) sets = pt_folder_list(folder, error);
    if (!sets)
        return NULL;
    for (guint i = sets->len; i-- > 0;) {
        g_autofree char *manifest = g_build_filename(folder, sets->pdata[i], "runs.csv", NULL);
        if (!g_file_test(manifest, G_FILE_TEST_EXISTS))
            g_ptr_array_remove_index(sets, i);
    }
    for (const char *const *name = without; *name; name++) {
        guint at = 0;
        if (!g_ptr_array_find_with_equal_func(sets, *name, g_str_equal, &at)) {
            pt_error_set(error, PT_ERROR_NOT_FOUND, "%s has no set '%s' to leave out", folder, *name);
            return NULL;
        }
        g_ptr_array_remove_index(sets, at);
    }
    return g_steal_pointer(&sets);
}

static PtDataset *gather(const PtLiveTraining *training, PtOutput *report, GError **error)
{
    g_autofree char *folder = g_build_filename(training->data, "logs", NULL);
    g_autoptr(GPtrArray) sets = list_sets(folder, training->without, error);
    if (!sets)
        return NULL;

    g_autoptr(PtDataset) examples = pt_dataset_new_dense(PT_LIVE_FEATURE_COUNT);
    pt_output_table(report, "sets", PT_NAMES("set", "rows"));
    for (guint i = 0; i < sets->len; i++) {
        size_t before = examples->n_rows;
        g_autofree char *manifest = g_build_filename(folder, sets->pdata[i], "runs.csv", NULL);
        if (!pt_live_examples_add(examples, manifest, training->threads, error))
            return NULL;
        pt_output_text(report, sets->pdata[i]);
        pt_output_int(report, (int64_t)(examples->n_rows - before));
    }
    double weights[2];
    pt_dataset_class_weights(examples, weights);
    if (weights[0] <= 0 || weights[1] <= 0) {
        pt_error_set(error, PT_ERROR_INPUT, "%s needs SET/runs.csv files with both passing and failing runs", folder);
        return NULL;
    }
    return g_steal_pointer(&examples);
}

static void report_features(const PtClassifier *trees, PtOutput *report)
{
#define X(name, direction) #name,
    static const char *const names[] = {PT_LIVE_FEATURES(X)};
#undef X
    g_autofree double *importances = pt_classifier_importances(trees);
    pt_output_table(report, "features", PT_NAMES("feature", "importance"));
    for (size_t i = 0; i < PT_LIVE_FEATURE_COUNT; i++) {
        g_autofree char *name = g_ascii_strdown(names[i], -1);
        pt_output_text(report, name);
        pt_output_share(report, importances[i]);
    }
}

bool pt_live_train(const PtLiveTraining *training, PtOutput *report, GError **error)
{
#define X(name, direction) direction,
    static const int8_t monotone[] = {PT_LIVE_FEATURES(X)};
#undef X
    g_autoptr(PtDataset) examples = gather(training, report, error);
    if (!examples)
        return false;

    PtFitOptions options = {
        .params = PARAMS, .seed = training->seed, .threads = training->threads, .monotone = monotone};
    g_autoptr(PtClassifier) trees = pt_classifier_fit(&pt_learner_boosting, examples, &options, error);
    if (!trees || !pt_live_model_save(trees, training->model_path, error))
        return false;
    report_features(trees, report);
    return true;
}
