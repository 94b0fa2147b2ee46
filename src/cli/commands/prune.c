#include "cli/storage.h"
#include "suites/history/retention.h"

static const PtOption options[] = {
    PT_RETENTION_OPTIONS,
    {.name = "dry-run", .kind = PT_OPTION_FLAG, .help = "Count what would go, and change nothing"},
    {0},
};

static bool run(PtCall *call, GError **error)
{
    PtRetention retention;
    if (!pt_call_retention(call, &retention, error))
        return false;
    if (pt_call_server(call))
        pt_cli_warn("the server keeps its own bounds, so this only shrinks its mirror here; to prune the team's store, "
                    "name it with --store where the server runs");
    bool dry_run = pt_call_flag(call, "dry-run");
    g_autoptr(PtStore) store =
        pt_store_open(pt_call_store_path(call), dry_run ? PT_STORE_READ : PT_STORE_UPDATE, error);
    PtBuildRetention builds_kept = {retention.runs_per_job, retention.days, retention.bytes};
    int64_t removed = 0, builds = 0, before = 0, after = 0;
    if (!store || !pt_store_size(store, &before, error) ||
        !pt_runs_prune(store, pt_call_context(call)->project, &retention, dry_run, &removed, error) ||
        !pt_builds_prune(store, pt_call_context(call)->project, &builds_kept, dry_run, &builds, error) ||
        (!dry_run && !pt_store_shrink(store, error)) || !pt_store_size(store, &after, error))
        return false;

    g_autoptr(PtOutput) out = pt_output_new(stdout, pt_call_format(call));
    pt_output_int(pt_output_field(out, dry_run ? "runs_to_remove" : "runs_removed"), removed);
    pt_output_int(pt_output_field(out, dry_run ? "test_builds_to_remove" : "test_builds_removed"), builds);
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
