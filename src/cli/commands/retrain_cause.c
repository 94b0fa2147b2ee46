#include "base/units.h"
#include "cli/command.h"
#include "logs/cause/training.h"

static bool parse_fold(const char *text, unsigned *fold, unsigned *folds, GError **error)
{
    if (!pt_part_parse(text, G_MAXUINT, fold, folds) || *folds < 2)
        return pt_fail(error, PT_ERROR_USAGE, "--fold takes K/N, with N at least 2 and K from 1 to N, such as 2/5");
    return true;
}

static bool run(PtCall *call, GError **error)
{
    const char *output = pt_call_model_target(call, error);
    unsigned fold = 0;
    unsigned folds = 1;
    if (!output)
        return false;
    if (pt_call_text(call, "fold") && !parse_fold(pt_call_text(call, "fold"), &fold, &folds, error))
        return false;
    g_autoptr(GPtrArray) logs = pt_cause_corpus_load(pt_call_arguments(call)[0], error);
    if (!logs)
        return false;
    g_autoptr(GPtrArray) training = g_ptr_array_new();
    g_autoptr(GPtrArray) held_out = g_ptr_array_new();
    for (guint i = 0; i < logs->len; i++) {
        PtLabelledLog *log = logs->pdata[i];
        g_ptr_array_add(log->order % folds + 1 == fold ? held_out : training, log);
    }
    g_autoptr(PtCauseModel) model = pt_cause_model_fit(training, pt_call_seed(call), pt_call_threads(call), error);
    if (!model || !pt_cause_model_save(model, output, error))
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "training_logs"), training->len);
    if (fold)
        pt_output_table(out, "held_out", PT_NAMES("set", "project", "job", "outcome", "path"));
    for (guint i = 0; i < held_out->len; i++) {
        const PtLabelledLog *log = held_out->pdata[i];
        for (const char *const *cell =
                 PT_NAMES(log->set, log->project, log->job, log->passed ? "pass" : "fail", log->path);
             *cell; cell++)
            pt_output_text(out, *cell);
    }
    return pt_output_finish(out, error);
}

static const PtOption options[] = {
    PT_MODEL_TARGET_OPTION,
    {.name = "fold",
     .kind = PT_OPTION_TEXT,
     .value_name = "K/N",
     .help = "Leave out the K-th of N groups of projects, and list its logs"},
    {0},
};

const PtCommand pt_command_retrain_cause = {
    .name = "retrain cause",
    .arguments = "DATA",
    .summary = "Train the model that finds the cause of a failure",
    .description = "Learns from each folder DATA/logs/SET that has a runs.csv and a causes.csv (path, first_line, "
                   "last_line). Use the result with --model.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_SEED,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
