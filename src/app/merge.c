#include "app/merge.h"

#include "base/context.h"
#include "base/output.h"
#include "logs/memory/memory.h"
#include "logs/runs/merge.h"

/* Every table of the store is in one of these lists. */

/* Merged by their subject's own code. */
static const char *const records[] = {"runs", NULL};
/* Keyed by (project, run_id), and moved with their run. Parents come first. */
static const char *const run_parts[] = {"run_steps", "log_chunks", "run_summaries", "run_causes", "deliveries", NULL};
/* Joined as sets, project by project. They act on every branch, so a pull request's are not taken. */
static const char *const shared_sets[] = {"mutes", NULL};
/* Never copied: they are derived again. */
static const char *const caches[] = {"job_memories", "change_segments", "change_caches", NULL};

bool pt_merge_knows_table(const char *table)
{
    return g_strv_contains(records, table) || g_strv_contains(run_parts, table) ||
           g_strv_contains(shared_sets, table) || g_strv_contains(caches, table);
}

static bool join_sets(PtStore *to, PtStore *from, const char *project, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(to, error);
    if (!transaction)
        return false;
    for (const char *const *table = shared_sets; *table; table++) {
        g_autoptr(PtCopier) copier = pt_copier_new(to, from, *table, PT_NAMES(project ? "project" : NULL), error);
        if (!copier || !pt_copier_copy(copier, PT_VALUES(PT_TEXT(project)), error))
            return false;
    }
    return pt_transaction_commit(transaction, error);
}

static bool prune(PtStore *to, PtStore *from, const PtMergeOptions *options, GError **error)
{
    g_autoptr(PtQuery) projects =
        pt_store_query(from, "SELECT DISTINCT project FROM runs WHERE project = coalesce(?1, project)",
                       PT_VALUES(PT_TEXT(options->project)));
    int64_t removed = 0;
    while (pt_query_next(projects))
        if (!pt_runs_prune(to, pt_query_text(projects, 0), &options->retention, false, &removed, error))
            return false;
    return pt_query_check(projects, error);
}

bool pt_merge(PtStore *to, PtStore *from, const PtMergeOptions *options, PtMergeResult *result, GError **error)
{
    g_autofree char *lineage = options->pull_request ? pt_pull_request_branch(options->pull_request) : NULL;
    PtMergeScope scope = {options->project, options->job, lineage, options->retention.runs_per_job};
    if (lineage) /* no more than its memory reads, so that it cannot crowd out other branches' runs */
        scope.latest_per_job = PT_MEMORY_RUNS;

    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(from, error);
    if (!snapshot || !pt_runs_merge(to, from, run_parts, &scope, &result->runs, error))
        return false;
    return lineage || (join_sets(to, from, options->project, error) && prune(to, from, options, error));
}
