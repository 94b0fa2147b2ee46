#include "app/prune.h"

#include "suites/history/retention.h"

bool pt_prune(PtStore *store, const char *project, const PtRetention *retention, bool dry_run, PtPruned *pruned,
              GError **error)
{
    PtBuildRetention builds_kept = {retention->runs_per_job, retention->days, retention->bytes};
    int64_t runs = 0, builds = 0;
    bool done = pt_runs_prune(store, project, retention, dry_run, &runs, error) &&
                pt_builds_prune(store, project, &builds_kept, dry_run, &builds, error);
    pruned->runs += runs;
    pruned->builds += builds;
    return done;
}
