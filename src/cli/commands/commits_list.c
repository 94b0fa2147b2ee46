#include "cli/mining.h"

static bool run(PtCall *call, GError **error)
{
    return pt_call_report_history(call, pt_report_commits, error);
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
