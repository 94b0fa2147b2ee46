#include "cli/mining.h"

static bool find_fixes(const PtRepo *repo, PtMined *mined, const char *const *revisions, GArray *fixes, GError **error)
{
    for (; *revisions; revisions++) {
        PtOid id;
        bool whole = strlen(*revisions) == 2 * repo->oid_size && pt_oid_parse(*revisions, strlen(*revisions), &id);
        if (!whole && !pt_repo_resolve(repo, *revisions, &id, error))
            return false;
        uint32_t fix = pt_mined_find(mined, &id);
        if (fix == PT_NO_INDEX)
            return pt_fail(error, PT_ERROR_NOT_FOUND, "%s is not in the history of HEAD; check out its branch",
                           *revisions);
        g_array_append_val(fixes, fix);
    }
    return true;
}

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtMining) mining = pt_call_mining(call, error);
    g_autoptr(PtMined) mined = mining ? pt_mine(mining->repo, &mining->options, error) : NULL;
    g_autoptr(GArray) fixes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (!mined || !find_fixes(mining->repo, mined, pt_call_arguments(call), fixes, error))
        return false;
    PtHistoryReport report = pt_call_history_report(call, mining, mined);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_report_origins(&report, fixes->len ? fixes : NULL, pt_call_flag(call, "ignore-trailers"), out);
    return pt_output_finish(out, error);
}

static const PtOption options[] = {
    {.name = "ignore-trailers", .kind = PT_OPTION_FLAG, .help = "Infer origins even where the message names them"},
    PT_MINING_OPTIONS,
    PT_LIMIT_OPTION,
    {0},
};

const PtCommand pt_command_commits_origins = {
    .name = "commits origins",
    .arguments = "[FIX...]",
    .summary = "Find the commits that brought in what a fix mends",
    .description = "With no FIX, lists the origins of every bugfix, newest first.",
    .topic = PT_TOPIC_CHANGES,
    .takes = PT_MINING_TAKES,
    .options = options,
    .max_arguments = PT_ANY_COUNT,
    .run = run,
};
