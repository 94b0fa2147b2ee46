#include "base/units.h"
#include "changes/assessments.h"
#include "changes/risk/report.h"
#include "cli/risk_options.h"

enum {
    STATUS_TOO_RISKY = 3
};

static bool run(PtCall *call, GError **error)
{
    PtChangeRequest request = {.revision = pt_call_arguments(call)[0],
                               .base = pt_call_text(call, "base"),
                               .staged = pt_call_flag(call, "staged"),
                               .working = pt_call_flag(call, "working")};
    PtRiskOptions options;
    double limit = 1;
    if (!pt_call_risk_recipe(call, &options.recipe, error) || !pt_call_share(call, "fail-above", &limit, error))
        return false;
    g_autoptr(PtRiskModel) model = pt_risk_model_load(pt_call_list(call, "model"), error);
    g_autoptr(PtMining) mining = model ? pt_call_mining(call, error) : NULL;
    if (!mining)
        return false;
    options.model = model;
    options.fix_threshold = mining->fix_threshold;
    g_autoptr(PtRisk) risk = pt_risk_assess(mining->repo, &mining->options, &request, &options, error);
    if (!risk)
        return false;
    g_autoptr(GError) unrecorded = NULL;
    if (!mining->path &&
        !pt_assessment_record_risk(mining->options.store, mining->options.project, mining->repo, risk, &unrecorded))
        pt_cli_warn("%s; the dashboard will not show this change", unrecorded->message);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_risk_write(risk, mining->repo, out);
    if (!pt_output_finish(out, error))
        return false;
    if (risk->probability > limit) {
        pt_cli_warn("the risk, %s, is above %s", pt_share_format(risk->probability).text, pt_share_format(limit).text);
        pt_call_set_status(call, STATUS_TOO_RISKY);
    }
    return true;
}

static const PtOption options[] = {
    {.name = "base",
     .kind = PT_OPTION_TEXT,
     .value_name = "BRANCH",
     .help = "Count from the merge base with this branch"},
    {.name = "staged", .kind = PT_OPTION_FLAG, .help = "Score the staged changes"},
    {.name = "working", .kind = PT_OPTION_FLAG, .help = "Score the changes on disk, new files too"},
    {.name = "fail-above",
     .kind = PT_OPTION_TEXT,
     .value_name = "P",
     .help = "Exit with status 3 if the risk is above this, such as 60%",
     .setting = true},
    PT_MINING_OPTIONS,
    PT_RISK_OPTIONS,
    {0},
};

const PtCommand pt_command_risk = {
    .name = "risk",
    .arguments = "[COMMIT|A..B]",
    .summary = "Say how likely a change is to introduce a defect, and why",
    .description = "With no arguments it scores the working changes if there are any, else the branch against its "
                   "merge base with the default branch, else the last commit. `portent risk replay` shows how well "
                   "that would have worked here.",
    .topic = PT_TOPIC_CHANGES,
    .takes = PT_MINING_TAKES | PT_TAKES_SEED,
    .options = options,
    .max_arguments = 1,
    .in_job_path = true,
    .run = run,
};
