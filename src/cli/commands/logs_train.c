#include "cli/studying.h"
#include "cli/team.h"
#include "logs/runs/aliases.h"
#include "logs/study/shelf.h"

static void write_contest(const PtContest *contest, PtOutput *output)
{
    pt_output_text(pt_output_field(output, "challenger"), contest->name);
    pt_output_bool(pt_output_field(output, "stacked"), !contest->alone);
    pt_output_number(pt_output_field(output, "early_mcc"), contest->own.early_mcc, 3);
    pt_output_number(pt_output_field(output, "built_in_early_mcc"), contest->built_in.early_mcc, 3);
    pt_output_number(pt_output_field(output, "gain_low"), contest->gain.low, 3);
    pt_output_number(pt_output_field(output, "gain_high"), contest->gain.high, 3);
    pt_output_int(pt_output_field(output, "false_alarms"), (int64_t)contest->own.false_alarms);
    pt_output_int(pt_output_field(output, "built_in_false_alarms"), (int64_t)contest->built_in.false_alarms);
}

static bool forget(PtCall *call, GError **error)
{
    const char *job = pt_call_named_job(call);
    if (!job)
        return pt_fail(error, PT_ERROR_USAGE, "--forget needs --job");
    g_autoptr(PtStore) store =
        pt_call_open_store(call, PT_STORE_UPDATE, &(PtNeeds){PT_NEED_MEMORY, .runs.job = job}, error);
    const char *project = pt_call_context(call)->project;
    g_autofree char *resolved = store ? pt_alias_resolve(store, project, job, error) : NULL;
    return resolved && pt_job_model_forget(store, project, resolved, error);
}

static bool run(PtCall *call, GError **error)
{
    if (pt_call_flag(call, "forget"))
        return forget(call, error);
    g_autoptr(PtStudyCall) asked = pt_call_study(call, PT_STORE_UPDATE, error);
    if (!asked)
        return false;
    asked->options.defer_tests = true;
    g_autoptr(PtStudy) study = pt_study_new(pt_study_runs(asked->runs, 0, asked->runs->len), error);
    bool open = study && pt_contest_is_open(study);
    if (!study || (open && !pt_study_search(study, &asked->options, error))) {
        if (!study)
            g_prefix_error(error, "on the default branch, ");
        g_prefix_error(error, "'%s' keeps its present model: ", asked->job);
        return false;
    }
    pt_cli_warn_of_skipped(study);
    PtContest contest = {0};
    g_autoptr(PtJobModel) winner = open ? pt_contest_hold(study, &asked->options, &contest) : NULL;
    if (winner && !pt_job_model_store(asked->past->store, pt_call_context(call)->project, asked->job, winner, error))
        return false;

    g_autoptr(PtOutput) output = pt_call_output(call);
    pt_output_bool(pt_output_field(output, "won"), winner != NULL);
    pt_output_int(pt_output_field(output, "test_runs"), (int64_t)study->test.count);
    if (open)
        write_contest(&contest, output);
    else
        pt_output_note(output, "The built-in model made too few mistakes on these runs for another to beat it.");
    pt_output_note(output, "%s",
                   winner ? "`portent watch` now uses this model for the job." : "The job keeps its present model.");
    return pt_output_finish(output, error);
}

static const PtOption options[] = {
    PT_STUDY_OPTIONS(PT_TRAIN_CLASSIFIERS, PT_TRAIN_TOKENIZERS, G_STRINGIFY(PT_TRAIN_TRIALS)),
    {.name = "forget", .kind = PT_OPTION_FLAG, .help = "Remove the job's own model, and train none"},
    {0},
};

const PtCommand pt_command_logs_train = {
    .name = "logs train",
    .summary = "Fit a job's own model, for `watch` to use if it wins",
    .description = "Searches as `logs study` does, and stores the best model only if it beats the built-in one on\n"
                   "later runs that neither the fit nor the search saw.",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_STORE | PT_TAKES_MODEL | PT_TAKES_THREADS | PT_TAKES_SEED,
    .options = options,
    .run = run,
};
