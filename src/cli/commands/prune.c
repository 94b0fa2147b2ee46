#include "app/prune.h"
#include "app/projects.h"
#include "cli/storage.h"

static const PtOption options[] = {
    PT_RETENTION_OPTIONS,
    {.name = "dry-run", .kind = PT_OPTION_FLAG, .help = "Count what would go, and change nothing"},
    {0},
};

/* A PostgreSQL store belongs to no one repository, so there it takes every project unless one is named. */
static bool prune(PtCall *call, PtStore *store, const PtRetention *retention, PtPruned *pruned, GError **error)
{
    bool dry_run = pt_call_flag(call, "dry-run");
    if (!pt_store_is_url(pt_call_store_path(call)) || pt_call_given(call, "project"))
        return pt_prune(store, pt_call_context(call)->project, retention, dry_run, pruned, error);
    g_autoptr(GPtrArray) projects = pt_project_names(store, error);
    for (guint i = 0; projects && i < projects->len; i++) {
        pt_store_confine(store, projects->pdata[i]);
        if (!pt_prune(store, projects->pdata[i], retention, dry_run, pruned, error))
            return false;
    }
    return projects;
}

static bool run(PtCall *call, GError **error)
{
    PtRetention retention;
    if (!pt_call_retention(call, &retention, error))
        return false;
    if (pt_call_server(call))
        return pt_fail(error, PT_ERROR_USAGE,
                       "a server prunes the team's store itself, to its own bounds; to do it now, "
                       "run `portent prune --store` where the server runs, without --server or PORTENT_SERVER");
    if (pt_store_is_url(pt_call_store_path(call)) && !retention.runs_per_job && !retention.days && !retention.bytes)
        pt_cli_warn(
            "PostgreSQL has no default bounds, so nothing is removed; give --keep-runs, --keep-days or --keep-size");
    bool dry_run = pt_call_flag(call, "dry-run");
    g_autoptr(PtStore) store =
        pt_store_open(pt_call_store_path(call), dry_run ? PT_STORE_READ : PT_STORE_UPDATE, error);
    PtPruned pruned = {0};
    int64_t before = 0, after = 0;
    if (!store || !pt_store_size(store, &before, error) || !prune(call, store, &retention, &pruned, error) ||
        (!dry_run && !pt_store_shrink(store, error)) || !pt_store_size(store, &after, error))
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_int(pt_output_field(out, dry_run ? "runs_to_remove" : "runs_removed"), pruned.runs);
    pt_output_int(pt_output_field(out, dry_run ? "test_builds_to_remove" : "test_builds_removed"), pruned.builds);
    pt_output_size(pt_output_field(out, "freed"), (uint64_t)MAX(before - after, 0));
    pt_output_size(pt_output_field(out, "size"), (uint64_t)after);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_prune = {
    .name = "prune",
    .summary = "Remove old runs and test results, and shrink the store",
    .description = "`watch` and `logs import` keep the same bounds as they add runs, and reuse the room.\n"
                   "This also gives it back to the file system.",
    .topic = PT_TOPIC_UPKEEP,
    .takes = PT_TAKES_STORE | PT_TAKES_FORMAT,
    .options = options,
    .run = run,
};
