#include "changes/assessments.h"
#include "cli/mining.h"
#include "git/trees.h"

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtMining) mining = pt_call_mining(call, error);
    g_autoptr(PtMined) mined = mining ? pt_mine(mining->repo, &mining->options, error) : NULL;
    g_autoptr(GHashTable) files = mined ? pt_repo_list_files(mining->repo, error) : NULL;
    if (!files)
        return false;
    PtHistoryReport report = pt_call_history_report(call, mining, mined);
    report.files = files;
    /* A part of the tree or of the history would take the place of the whole. */
    g_autoptr(GError) unrecorded = NULL;
    if (!mining->path && !mining->repo->shallow->len &&
        !pt_assessment_record_hotspots(mining->options.store, mining->options.project, &report, &unrecorded))
        pt_cli_warn("%s; the dashboard will not show these", unrecorded->message);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_report_hotspots(&report, out);
    return pt_output_finish(out, error);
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
