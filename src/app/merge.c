#include "app/merge.h"

#include "base/context.h"
#include "base/output.h"
#include "changes/assessments.h"
#include "defects/shelf.h"
#include "logs/memory/memory.h"
#include "logs/runs/aliases.h"
#include "logs/runs/cause_marks.h"
#include "logs/runs/merge.h"
#include "logs/study/shelf.h"
#include "suites/history/merge.h"

#include <string.h>

/* Every table of the store is in one of these lists. */

/* Merged by their subject's own code. */
static const char *const records[] = {"runs",        "defects",     "test_builds", "test_parts", "job_aliases",
                                      "assessments", "cause_marks", "job_models",  NULL};
/* Keyed by (project, run_id), and moved with their run. Parents come first. PT_UNIT_RECORD must carry each too. */
static const char *const run_parts[] = {"run_steps",  "log_chunks", "run_summaries", "run_causes", "run_readings",
                                        "deliveries", NULL};
/* Joined as sets, project by project. They act on every branch, so a pull request's are not taken. */
static const char *const shared_sets[] = {"mutes", NULL};
/* Never copied: they are derived again. */
static const char *const caches[] = {"defect_numbers",
                                     "defect_indexes",
                                     "defect_postings",
                                     "defect_models",
                                     "job_memories",
                                     "change_segments",
                                     "change_caches",
                                     "test_memories",
                                     "run_tallies",
                                     "job_tallies",
                                     "digests",
                                     "delivery_claims",
                                     "work",
                                     NULL};
/* Copied only in a move: whoever can write a store that is merged must not gain access by it, or hold verdicts back. */
static const char *const own[] = {"tokens", "edit_receipts", "dispatches", "trainings", "settled_imports", NULL};

bool pt_merge_knows_table(const char *table)
{
    return g_strv_contains(records, table) || g_strv_contains(run_parts, table) ||
           g_strv_contains(shared_sets, table) || g_strv_contains(caches, table) || g_strv_contains(own, table);
}

static bool join_sets(PtStore *to, PtStore *from, const char *const *tables, const char *project, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(to, error);
    if (!transaction)
        return false;
    for (const char *const *table = tables; *table; table++) {
        g_autoptr(PtCopier) copier = pt_copier_new(to, from, *table, PT_NAMES(project ? "project" : NULL), error);
        if (!copier || !pt_copier_copy(copier, PT_VALUES(PT_TEXT(project)), error))
            return false;
    }
    return pt_transaction_commit(transaction, error);
}

/* A run that came under another name of its job turns out to be stored already only now. */
static bool settle_names(PtStore *to, PtStore *from, const char *project, bool trusted, PtMergeCounts *counts,
                         GError **error)
{
    static const char count[] = "SELECT count(*) FROM runs WHERE project = ?1";
    const PtSqlValue *key = PT_VALUES(PT_TEXT(project));
    int64_t before = 0, after = 0;
    if (!pt_store_select_int(to, count, key, &before, error) ||
        (trusted && !pt_aliases_adopt(to, from, project, error)) || !pt_aliases_apply(to, project, error) ||
        !pt_store_select_int(to, count, key, &after, error))
        return false;
    int64_t twins = CLAMP(before - after, 0, counts->added);
    counts->added -= twins;
    counts->already_stored += twins;
    return true;
}

static bool settle(PtStore *to, PtStore *from, const PtMergeOptions *options, PtMergeResult *result, GError **error)
{
    bool trusted = !options->pull_request;
    g_autoptr(PtQuery) projects = pt_store_query(
        from, "SELECT project FROM runs UNION SELECT project FROM test_builds UNION SELECT project FROM job_aliases",
        NULL);
    while (pt_query_next(projects)) {
        const char *project = pt_query_text(projects, 0);
        if (options->project && !g_str_equal(project, options->project))
            continue;
        if (!settle_names(to, from, project, trusted, &result->runs, error) ||
            (trusted && !pt_prune(to, project, &options->retention, false, &result->pruned, error)))
            return false;
    }
    return pt_query_check(projects, error);
}

bool pt_merge_find_writer(PtStore *store, char **number, GError **error)
{
    /* An import holds other jobs' runs and their reports, so it says nothing of who wrote it. */
    g_autoptr(PtQuery) query = pt_store_query(store,
                                              "SELECT lineage, stored_at FROM runs WHERE outcome_source <> 1 UNION ALL "
                                              "SELECT b.lineage, p.stored_at FROM test_parts p JOIN test_builds b ON "
                                              "b.project = p.project AND b.id = p.build_id "
                                              "WHERE (p.project, p.job, p.run) NOT IN (SELECT project, job, "
                                              "coalesce(name, '') FROM runs WHERE outcome_source = 1) "
                                              "ORDER BY 2 DESC, 1 DESC LIMIT 1",
                                              NULL);
    g_autofree char *prefix = pt_pull_request_branch("");
    const char *lineage = pt_query_next(query) ? pt_query_text(query, 0) : "";
    *number = g_str_has_prefix(lineage, prefix) ? g_strdup(lineage + strlen(prefix)) : NULL;
    return pt_query_check(query, error);
}

bool pt_merge_records(PtStore *to, PtStore *from, const PtMergeOptions *options, PtMergeResult *result, GError **error)
{
    g_autofree char *lineage = options->pull_request ? pt_pull_request_branch(options->pull_request) : NULL;
    PtMergeScope scope = {options->project, options->job, lineage, options->retention.runs_per_job};
    if (lineage) /* no more than its memory reads, so that it cannot crowd out other branches' runs */
        scope.latest_per_job = PT_MEMORY_RUNS;
    return pt_runs_merge(to, from, run_parts, &scope, &result->runs, error) &&
           pt_builds_merge(to, from, &scope, &result->builds, error) &&
           (lineage || (pt_cause_marks_merge(to, from, options->project, error) &&
                        pt_assessments_merge(to, from, options->project, error)));
}

bool pt_merge(PtStore *to, PtStore *from, const PtMergeOptions *options, PtMergeResult *result, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(from, error);
    /* First, so that a server never holds a team's runs without the tokens that guard them. */
    if (!snapshot || (options->moves && !join_sets(to, from, own, options->project, error)))
        return false;
    return pt_merge_records(to, from, options, result, error) &&
           (options->pull_request || (join_sets(to, from, shared_sets, options->project, error) &&
                                      pt_job_models_merge(to, from, options->project, options->job, error) &&
                                      pt_defects_merge(to, from, options->project, 0, error))) &&
           settle(to, from, options, result, error);
}
