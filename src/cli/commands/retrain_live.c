#include "cli/command.h"
#include "logs/live/training.h"

static bool run(PtCall *call, GError **error)
{
    PtLiveTraining training = {
        .data = pt_call_arguments(call)[0],
        .without = pt_call_list(call, "without"),
        .model_path = pt_call_model_target(call, error),
        .seed = pt_call_seed(call),
        .threads = pt_call_threads(call),
    };
    if (!training.model_path)
        return false;
    g_autoptr(PtOutput) report = pt_call_output(call);
    return pt_live_train(&training, report, error) && pt_output_finish(report, error);
}

static const PtOption options[] = {
    PT_MODEL_TARGET_OPTION,
    {.name = "without", .kind = PT_OPTION_LIST, .value_name = "SET", .help = "Leave this set out"},
    {0},
};

const PtCommand pt_command_retrain_live = {
    .name = "retrain live",
    .arguments = "DATA",
    .summary = "Train the model behind the live verdict",
    .description = "Reads every DATA/logs/SET/runs.csv. Pass the result to `watch` or `logs replay` with --model.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_SEED,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
