#include "changes/risk/history.h"
#include "changes/risk/report.h"
#include "changes/risk/table.h"
#include "cli/risk_options.h"
#include "cli/tabular.h"

typedef struct {
    const PtRiskReplay *replay;
    const PtRepo *repo;
    const PtMined *mined;
} Result;

static void write_result(const void *data, PtOutput *out, PtPage *page)
{
    const Result *result = data;
    if (page || pt_output_format(out) != PT_FORMAT_CSV)
        pt_risk_replay_write_summary(result->replay, out);
    if (page)
        pt_risk_replay_draw(result->replay, page);
    else if (pt_output_format(out) != PT_FORMAT_TEXT)
        pt_risk_replay_write_changes(result->replay, result->repo, result->mined, out);
}

static bool replay_stream(PtCall *call, const PtChangeStream *stream, const PtRiskRecipe *recipe, Result result,
                          GError **error)
{
    g_autoptr(PtRiskReplay) replay = pt_risk_replay_new(stream, recipe);
    result.replay = replay;
    return pt_call_report(call, "Replay of change risk", write_result, &result, error);
}

static bool replay_table(PtCall *call, const PtRiskRecipe *recipe, GError **error)
{
    const char *path = pt_call_arguments(call)[0];
    PtTableOptions reading;
    bool has_delays = false;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return pt_fail(error, PT_ERROR_USAGE, "%s is a folder; name a repository with --repo", path);
    if (!pt_call_table_options(call, &reading, error))
        return false;
    g_autoptr(PtChangeStream) stream = pt_change_table_load(path, &reading, recipe->wait, &has_delays, error);
    if (stream && !has_delays)
        pt_cli_warn("%s has no days_to_fix or known_at column, so each defect counts as found after the waiting time",
                    path);
    return stream && replay_stream(call, stream, recipe, (Result){0}, error);
}

static bool run(PtCall *call, GError **error)
{
    PtRiskRecipe recipe;
    if (!pt_call_risk_recipe(call, &recipe, error))
        return false;
    if (pt_call_argument_count(call))
        return replay_table(call, &recipe, error);
    g_autoptr(PtRiskModel) model = pt_risk_model_load(pt_call_list(call, "model"), error);
    g_autoptr(PtMining) mining = model ? pt_call_mining_unstored(call, error) : NULL;
    g_autoptr(PtMined) mined = mining ? pt_mine(mining->repo, &mining->options, error) : NULL;
    if (!mined)
        return false;
    recipe = pt_risk_recipe_for(mining->repo, recipe);
    g_autoptr(PtPast) past = pt_past_new(mined, mining->fix_threshold);
    g_autoptr(PtChangeStream) stream = pt_history_stream_new(past);
    pt_history_stream_describe(stream, past, model, 0, stream->count, recipe.threads);
    return replay_stream(call, stream, &recipe, (Result){.repo = mining->repo, .mined = mined}, error);
}

static const PtOption options[] = {PT_MINING_OPTIONS, PT_RISK_OPTIONS, {0}};

const PtCommand pt_command_risk_replay = {
    .name = "risk replay",
    .arguments = "[TABLE]",
    .summary = "Show how well risk would have been told, change by change",
    .description = "Scores each commit of the repository, or each row of a table of change metrics, from what was "
                   "known when it was made, and compares that with lines added alone. CSV and JSON list every change.",
    .topic = PT_TOPIC_CHANGES,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_MODEL | PT_TAKES_SEED | PT_TAKES_HTML | PT_TAKES_TABLE,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
