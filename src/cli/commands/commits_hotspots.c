#include "cli/mining.h"

static bool run(PtCall *call, GError **error)
{
    return pt_call_report_history(call, pt_report_hotspots, error);
}

static const PtOption options[] = {PT_MINING_OPTIONS, PT_LIMIT_OPTION, {0}};

const PtCommand pt_command_commits_hotspots = {
    .name = "commits hotspots",
    .summary = "Rank files and folders by their bugfixes",
    .topic = PT_TOPIC_CHANGES,
    .takes = PT_MINING_TAKES,
    .options = options,
    .run = run,
};
