#include "cli/mining.h"

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtMining) mining = pt_call_mining(call, error);
    g_autoptr(PtMined) mined = mining ? pt_mine(mining->repo, &mining->options, error) : NULL;
    if (!mined)
        return false;
    PtHistoryReport report = pt_call_history_report(call, mining, mined);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_report_commits(&report, out);
    return pt_output_finish(out, error);
}

static const PtOption options[] = {PT_MINING_OPTIONS, PT_LIMIT_OPTION, {0}};

const PtCommand pt_command_commits_list = {
    .name = "commits list",
    .summary = "List commits with their change metrics, fixes and defects",
    .topic = PT_TOPIC_CHANGES,
    .takes = PT_MINING_TAKES,
    .options = options,
    .run = run,
};
