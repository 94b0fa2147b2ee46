#include "logs/runs/no_match.h"

#include "base/suggest.h"

#include <string.h>

static bool has_run(PtStore *store, const char *project, const char *job)
{
    g_autoptr(GPtrArray) runs = pt_runs_list(store, &(PtRunFilter){.project = project, .job = job, .limit = 1}, NULL);
    return !runs || runs->len;
}

static char *hint_at_job(PtStore *store, const PtRunFilter *filter)
{
    g_autoptr(PtQuery) query = pt_store_query(store, "SELECT DISTINCT job FROM runs WHERE project = ?1 ORDER BY job",
                                              PT_VALUES(PT_TEXT(filter->project)));
    g_autoptr(GPtrArray) jobs = pt_query_texts(query, NULL);
    g_autofree char *hint = jobs ? pt_suggest_hint(filter->job, jobs, "") : NULL;
    return g_strdup(hint && *hint ? hint : "; see `portent logs jobs`");
}

static char *find_remedy(PtStore *store, const PtRunFilter *filter)
{
    if (!has_run(store, filter->project, NULL))
        return g_strdup("; `portent watch -- COMMAND` records one");
    if (filter->job && !has_run(store, filter->project, filter->job))
        return hint_at_job(store, filter);
    if (filter->run && strlen(filter->run) < PT_RUN_ID_SHORTEST)
        return g_strdup_printf("; see `portent logs list`, and give at least %d characters of an id",
                               PT_RUN_ID_SHORTEST);
    return g_strdup("; see `portent logs list`");
}

void pt_runs_explain_none(PtStore *store, const PtRunFilter *filter, GError **error)
{
    g_autofree char *remedy = find_remedy(store, filter);
    g_autofree char *run = filter->run ? g_strdup_printf(" \"%s\"", filter->run) : g_strdup("");
    g_autofree char *job = filter->job ? g_strdup_printf(" of job \"%s\"", filter->job) : g_strdup("");
    const char *kind = g_strcmp0(filter->outcome, pt_outcome_name(PT_OUTCOME_FAIL)) == 0 ? "failed" : "matching";
    pt_error_set(error, PT_ERROR_NOT_FOUND, "%s holds no %s run%s%s%s", pt_store_path(store), kind, run, job, remedy);
}
