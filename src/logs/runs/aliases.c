#include "logs/runs/aliases.h"

#include "logs/runs/cause_marks.h"
#include "logs/runs/run_rows.h"
#include "logs/runs/tallies.h"

#include <string.h>

const char *pt_job_leg_of(const char *name, const char *job)
{
    const char *rest = g_str_has_prefix(name, job) ? name + strlen(job) : NULL;
    return rest && (!*rest || g_str_has_prefix(rest, " (")) ? rest : NULL;
}

char *pt_alias_resolve(PtStore *store, const char *project, const char *job, GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(store,
                       "SELECT job || substr(?2, length(alias) + 1) FROM job_aliases WHERE project = ?1 "
                       "AND (alias = ?2 OR substr(?2, 1, length(alias) + 2) = alias || ' (') "
                       "ORDER BY length(alias) DESC LIMIT 1",
                       PT_VALUES(PT_TEXT(project), PT_TEXT(job)));
    g_autofree char *resolved = g_strdup(pt_query_next(query) ? pt_query_text(query, 0) : job);
    return pt_query_check(query, error) ? g_steal_pointer(&resolved) : NULL;
}

static bool delete_run(PtStore *store, const PtRun *run, GError **error)
{
    return pt_run_delete(store, run->project, run->id, error);
}

/* Of two records of one run the whole one stays, and it failed if either saw it fail. */
static bool move_run(PtStore *store, const PtRun *run, const char *job, GError **error)
{
    char id[PT_RUN_ID_LENGTH + 1];
    pt_run_make_id(run->project, job, run->name ? run->name : run->id, run->attempt, id);
    if (!pt_cause_marks_move(store, run, id, error))
        return false;
    g_autoptr(PtRun) twin = NULL;
    if (!pt_run_load(store, run->project, id, &twin, error))
        return false;
    if (twin && !*twin->lineage && *run->lineage) /* a branch never changes the default branch's record */
        return delete_run(store, run, error);
    if (twin && (twin->complete || !run->complete)) {
        bool knows_better = run->outcome == PT_OUTCOME_FAIL || twin->outcome == PT_OUTCOME_UNKNOWN;
        return delete_run(store, run, error) &&
               (!knows_better || pt_run_set_outcome(store, twin, run->outcome, PT_OUTCOME_FROM_IMPORT, error));
    }
    return (!twin || delete_run(store, twin, error)) &&
           pt_store_execute(store, "UPDATE runs SET id = ?3, job = ?4 WHERE project = ?1 AND id = ?2",
                            PT_VALUES(PT_RUN_KEY(run), PT_TEXT(id), PT_TEXT(job)), error) &&
           pt_run_recount(store, run->project, id, error);
}

/* A condition on the column `job`, and what it becomes. ?2 is the alias and ?3 the job. */
#define IS_ALIAS "project = ?1 AND " PT_IS_JOB_OR_LEG("?2")
#define RENAMED "?3 || substr(job, length(?2) + 1)"

bool pt_alias_add(PtStore *store, const char *project, const char *alias, const char *job, int64_t *moved,
                  GError **error)
{
    static const char *const statements[] = {
        "UPDATE job_aliases SET job = " RENAMED " WHERE " IS_ALIAS,
        "INSERT INTO job_aliases (project, alias, job) VALUES (?1, ?2, ?3) "
        "ON CONFLICT (project, alias) DO UPDATE SET job = excluded.job",
        "INSERT INTO mutes (project, job, pattern, regex) SELECT project, " RENAMED ", pattern, regex FROM mutes "
        "WHERE " IS_ALIAS " ON CONFLICT DO NOTHING",
        "DELETE FROM mutes WHERE " IS_ALIAS,
        "INSERT INTO job_models (project, job, trained_at, data) SELECT project, " RENAMED ", trained_at, data "
        "FROM job_models WHERE " IS_ALIAS " ON CONFLICT (project, job) DO UPDATE "
        "SET trained_at = excluded.trained_at, data = excluded.data WHERE excluded.trained_at > job_models.trained_at",
        "DELETE FROM job_models WHERE " IS_ALIAS,
        "DELETE FROM job_memories WHERE project = ?1",
    };
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    g_autofree char *target = transaction ? pt_alias_resolve(store, project, job, error) : NULL;
    if (!target)
        return false;
    if (!*alias || !*job || pt_job_leg_of(target, alias))
        return pt_fail(error, PT_ERROR_USAGE, "\"%s\" cannot be another name of \"%s\"", alias, target);
    const PtSqlValue *values = PT_VALUES(PT_TEXT(project), PT_TEXT(alias), PT_TEXT(target));
    g_autoptr(GPtrArray) runs = pt_runs_select(store, "WHERE " IS_ALIAS " ORDER BY length(job)", values, error);
    if (!runs)
        return false;
    for (guint i = 0; i < runs->len; i++) {
        const PtRun *run = runs->pdata[i];
        g_autofree char *name = g_strconcat(target, pt_job_leg_of(run->job, alias), NULL);
        if (!move_run(store, run, name, error))
            return false;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        if (!pt_store_execute(store, statements[i], values, error))
            return false;
    *moved = runs->len;
    return pt_transaction_commit(transaction, error);
}

bool pt_alias_remove(PtStore *store, const char *project, const char *alias, GError **error)
{
    int64_t removed = 0;
    return pt_store_select_int(store, "DELETE FROM job_aliases WHERE project = ?1 AND alias = ?2 RETURNING 1",
                               PT_VALUES(PT_TEXT(project), PT_TEXT(alias)), &removed, error) &&
           (removed ||
            pt_fail(error, PT_ERROR_NOT_FOUND, "\"%s\" is no alias; `portent logs alias` lists them", alias));
}

GStrv pt_aliases_list(PtStore *store, const char *project, GError **error)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(PtQuery) query = pt_store_query(
        store, "SELECT alias, job FROM job_aliases WHERE project = ?1 ORDER BY alias", PT_VALUES(PT_TEXT(project)));
    while (pt_query_next(query))
        g_strv_builder_add_many(names, pt_query_text(query, 0), pt_query_text(query, 1), NULL);
    return pt_query_check(query, error) ? g_strv_builder_end(names) : NULL;
}

/* Takes an alias unless `store` already gives either of its names another meaning. */
static bool adopt(PtStore *store, const char *project, const char *alias, const char *job, GError **error)
{
    g_autofree char *meaning = pt_alias_resolve(store, project, alias, error);
    g_autofree char *target = meaning ? pt_alias_resolve(store, project, job, error) : NULL;
    int64_t moved = 0;
    return target && (!g_str_equal(meaning, alias) || pt_job_leg_of(target, alias) ||
                      pt_alias_add(store, project, alias, job, &moved, error));
}

bool pt_aliases_adopt(PtStore *to, PtStore *from, const char *project, GError **error)
{
    g_auto(GStrv) names = pt_aliases_list(from, project, error);
    for (char **pair = names; pair && *pair; pair += 2)
        if (!adopt(to, project, pair[0], pair[1], error))
            return false;
    return names;
}

bool pt_aliases_apply(PtStore *store, const char *project, GError **error)
{
    g_auto(GStrv) names = pt_aliases_list(store, project, error);
    for (char **pair = names; pair && *pair; pair += 2) {
        int64_t found = 0, moved = 0;
        if (!pt_store_select_int(store,
                                 "SELECT 1 FROM runs WHERE " IS_ALIAS " UNION ALL SELECT 1 FROM mutes WHERE " IS_ALIAS
                                 " UNION ALL SELECT 1 FROM job_models WHERE " IS_ALIAS " LIMIT 1",
                                 PT_VALUES(PT_TEXT(project), PT_TEXT(pair[0])), &found, error) ||
            (found && !pt_alias_add(store, project, pair[0], pair[1], &moved, error)))
            return false;
    }
    return names;
}
