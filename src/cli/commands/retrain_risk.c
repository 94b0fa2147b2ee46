#include "changes/risk/history.h"
#include "cli/risk_options.h"

static PtChangeStream *read_repository(PtCall *call, const char *folder, GError **error)
{
    g_autoptr(PtMining) mining = pt_call_mining_in(call, folder, error);
    g_autoptr(PtMined) mined = mining ? pt_mine(mining->repo, &mining->options, error) : NULL;
    if (!mined)
        return NULL;
    g_autoptr(PtPast) past = pt_past_new(mined, mining->fix_threshold);
    PtChangeStream *stream = pt_history_stream_new(past);
    pt_history_stream_describe(stream, past, NULL, 0, stream->count, mining->options.threads);
    return stream;
}

static bool run(PtCall *call, GError **error)
{
    const char *target = pt_call_model_target(call, error);
    if (!target)
        return false;
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func((GDestroyNotify)pt_change_stream_free);
    int64_t n_commits = 0;
    for (const char *const *folder = pt_call_arguments(call); *folder; folder++) {
        PtChangeStream *stream = read_repository(call, *folder, error);
        if (!stream)
            return false;
        g_ptr_array_add(streams, stream);
        n_commits += stream->count;
    }
    PtFitOptions options = {.seed = pt_call_seed(call), .threads = pt_call_threads(call)};
    g_autoptr(PtRiskModel) model =
        pt_risk_model_fit(streams, (double)pt_call_integer(call, "wait-days") * PT_DAY_SECONDS, &options, error);
    if (!model || !pt_risk_model_save(model, target, error))
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "commits"), n_commits);
    return pt_output_finish(out, error);
}

static const PtOption options[] = {
    PT_MODEL_TARGET_OPTION,
    PT_WAIT_OPTION,
    PT_MINING_OPTIONS,
    {0},
};

const PtCommand pt_command_retrain_risk = {
    .name = "retrain risk",
    .arguments = "REPOSITORY...",
    .summary = "Train the cross-project model of change risk",
    .description = "Learns from the whole history of each repository. Use the result with --model.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_MODEL | PT_TAKES_SEED,
    .options = options,
    .min_arguments = 1,
    .max_arguments = PT_ANY_COUNT,
    .run = run,
};
