#include "logs/runs/neighbours.h"

#include "logs/runs/run_rows.h"

/* "ORDER BY started_at + 0" makes a query go by the index of commits, and not through all the runs of a job. */

/* Another try of the same run or commit says nothing of what came before the change, unless the commit once passed.
 * A run at a desk, which has no name, also tests what is not committed: where its commit passed, that is what failed.
 */
#define ON_DEFAULT                                                                                                     \
    "WHERE project = ?1 AND id <> ?2 AND job = ?3 AND lineage = '' AND outcome IN ('pass', 'fail') "                   \
    "AND coalesce(name, '') <> ?5 AND (coalesce(commit_sha, '') <> ?6 OR EXISTS "                                      \
    "(SELECT 1 FROM runs AS tries WHERE project = ?1 AND job = ?3 AND commit_sha = ?6 AND outcome = 'pass')) "         \
    "AND (name IS NOT NULL OR outcome = 'pass' OR NOT EXISTS (SELECT 1 FROM runs AS tries WHERE project = ?1 "         \
    "AND job = ?3 AND commit_sha = runs.commit_sha AND outcome = 'pass')) "

bool pt_run_find_previous_on_default(PtStore *store, const PtRun *run, const char *base, PtRun **main_run,
                                     GError **error)
{
    const char *own_commit = run->commit && !*run->lineage ? run->commit : "\n";
    const char *from_base = *run->lineage ? base : NULL;
    const PtSqlValue *values =
        PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_INT(run->started_at), PT_TEXT(run->name ? run->name : "\n"),
                  PT_TEXT(own_commit), PT_TEXT(from_base ? from_base : own_commit),
                  PT_INT(from_base ? G_MAXINT64 : run->started_at));
    return pt_runs_select_one(store,
                              ON_DEFAULT
                              "AND commit_sha = ?7 AND started_at <= ?8 ORDER BY started_at + 0 DESC, id DESC LIMIT 1",
                              values, main_run, error) &&
           (*main_run ||
            pt_runs_select_one(store, ON_DEFAULT "AND started_at <= ?4 ORDER BY started_at DESC, id DESC LIMIT 1",
                               values, main_run, error));
}

bool pt_run_find_previous_try(PtStore *store, const PtRun *run, PtRun **previous, GError **error)
{
    return pt_runs_select_one(
        store,
        "WHERE project = ?1 AND id <> ?2 AND job = ?3 AND outcome IN ('pass', 'fail') AND started_at < ?4 "
        "AND name IS NOT NULL AND commit_sha = ?5 AND lineage = ?6 ORDER BY started_at + 0 DESC LIMIT 1",
        PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_INT(run->started_at), PT_TEXT(run->name ? run->commit : NULL),
                  PT_TEXT(run->lineage)),
        previous, error);
}

bool pt_run_find_next_try(PtStore *store, const PtRun *run, PtRun **next, GError **error)
{
    return pt_runs_select_one(
        store,
        "WHERE project = ?1 AND id <> ?2 AND job = ?3 AND commit_sha = ?4 AND started_at > ?5 "
        "ORDER BY started_at + 0 LIMIT 1",
        PT_VALUES(PT_RUN_KEY(run), PT_TEXT(run->job), PT_TEXT(run->commit), PT_INT(run->started_at)), next, error);
}

bool pt_run_count_unpassed_steps(PtStore *store, const PtRun *run, int64_t *count, GError **error)
{
    return pt_store_select_int(store,
                               "SELECT count(*) FROM run_steps WHERE project = ?1 AND run_id = ?2 "
                               "AND (outcome <> 'pass' OR command IS NULL OR (name IS NULL AND ?3 = 0))",
                               PT_VALUES(PT_RUN_KEY(run), PT_INT(run->url != NULL)), count, error);
}

bool pt_runs_count_legs(PtStore *store, const char *project, int64_t *legs, GError **error)
{
    bool counted = pt_store_select_int(
        store,
        "SELECT count(DISTINCT job) AS legs FROM (SELECT job, coalesce(commit_sha, name) AS pipeline FROM runs "
        "WHERE project = ?1 ORDER BY started_at DESC LIMIT 1000) AS recent WHERE pipeline IS NOT NULL "
        "GROUP BY pipeline ORDER BY legs DESC LIMIT 1",
        PT_VALUES(PT_TEXT(project)), legs, error);
    *legs = MAX(*legs, 1);
    return counted;
}
