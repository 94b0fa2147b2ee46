#include "app/known_defects.h"
#include "cli/defects.h"
#include "cli/mining.h"
#include "cli/team.h"
#include "defects/models.h"
#include "defects/shelf.h"

static bool mark_blamed(PtCall *call, PtStore *store, int64_t *marked, GError **error)
{
    g_autoptr(PtMining) mining = pt_call_mining(call, error);
    g_autoptr(PtMined) mined = mining ? pt_mine(mining->repo, &mining->options, error) : NULL;
    return mined &&
           pt_defects_mark_blamed(store, pt_call_context(call)->project, mined, mining->fix_threshold, marked, error);
}

static bool run(PtCall *call, GError **error)
{
    const char *project = pt_call_context(call)->project;
    g_autoptr(PtStore) store = NULL;
    PtShelved shelved = {0};
    for (const char *const *path = pt_call_arguments(call); *path; path++) {
        g_autoptr(GPtrArray) defects = pt_call_read_defects(call, *path, error);
        if (!defects ||
            (!store &&
             !(store = pt_call_open_store(call, PT_STORE_CREATE, &(PtNeeds){.what = PT_NEED_DEFECTS}, error))) ||
            !pt_defects_shelve(store, project, defects, &shelved, error))
            return false;
    }
    int64_t blamed = 0;
    if ((pt_call_given(call, "repo") && !mark_blamed(call, store, &blamed, error)) ||
        !pt_defect_models_refresh(store, project, pt_call_threads(call), error))
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, "added"), shelved.added);
    pt_output_int(pt_output_field(out, "updated"), shelved.updated);
    pt_output_int(pt_output_field(out, "unchanged"), shelved.unchanged);
    if (pt_call_given(call, "repo"))
        pt_output_int(pt_output_field(out, "fixes_blamed"), blamed);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_defects_import = {
    .name = "defects import",
    .arguments = "EXPORT...",
    .summary = "Add or update defect reports from a tracker's export",
    .description = "Reads Jira and Bugzilla CSV and JSON, GitHub and GitLab issue JSON, and any table with --map.\n"
                   "With --repo, a fix counts as bad when a later commit there is traced back to it.\n"
                   "\n"
                   "  portent defects import jira.csv --repo .\n"
                   "  portent defects import faults.csv --map id=Ref --map title=Headline --map created=Raised",
    .topic = PT_TOPIC_DEFECTS,
    .takes = PT_MINING_TAKES | PT_TAKES_TABLE,
    .options = (const PtOption[]){PT_MAP_OPTION, PT_MINING_OPTIONS, {0}},
    .min_arguments = 1,
    .max_arguments = PT_ANY_COUNT,
    .run = run,
};
