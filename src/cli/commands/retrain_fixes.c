#include "changes/fixes/training.h"
#include "cli/command.h"

static PtFixModel *fit_to_sample(PtCall *call, const PtFitOptions *options, size_t *n_commits, GError **error)
{
    PtTableOptions reading;
    if (pt_call_given(call, "without")) {
        pt_error_set(error, PT_ERROR_USAGE, "--without leaves a set out of a data folder, and this is no folder");
        return NULL;
    }
    if (!pt_call_table_options(call, &reading, error))
        return NULL;
    g_autoptr(GArray) commits = pt_labelled_commits_load(pt_call_arguments(call)[0], &reading, error);
    g_autoptr(PtFixModel) model = commits ? pt_fix_model_load(pt_call_list(call, "model"), error) : NULL;
    if (!model || !pt_fix_model_adapt(model, commits, options, error))
        return NULL;
    *n_commits = commits->len;
    return g_steal_pointer(&model);
}

static bool run(PtCall *call, GError **error)
{
    const char *source = pt_call_arguments(call)[0];
    const char *target = pt_call_model_target(call, error);
    if (!target)
        return false;
    PtFitOptions options = {.seed = pt_call_seed(call), .threads = pt_call_threads(call)};
    size_t n_commits = 0;
    g_autoptr(PtFixModel) model =
        g_file_test(source, G_FILE_TEST_IS_DIR)
            ? pt_fix_model_fit(source, pt_call_list(call, "without"), &options, &n_commits, error)
            : fit_to_sample(call, &options, &n_commits, error);
    if (!model || !pt_fix_model_save(model, target, error))
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "training_commits"), (int64_t)n_commits);
    return pt_output_finish(out, error);
}

static const PtOption options[] = {
    PT_MODEL_TARGET_OPTION,
    {.name = "without", .kind = PT_OPTION_LIST, .value_name = "SET", .help = "Leave out a set of the data folder"},
    {0},
};

const PtCommand pt_command_retrain_fixes = {
    .name = "retrain fixes",
    .arguments = "SAMPLE.csv|DATA",
    .summary = "Train the model that tells bugfixes from other commits",
    .description = "Given a table with `message` and `bugfix`, such as a corrected `portent commits sample`, it adapts "
                   "the built-in model to your labels. Given a folder, it learns anew from each "
                   "DATA/commits/SET.csv. Use the result with --model.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_SEED | PT_TAKES_MODEL | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
