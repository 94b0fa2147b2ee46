#include "app/team/arrivals.h"

#include "app/team/team.h"

enum {
    MOST_PULLS = 20 /* past that, one pull of all jobs is quicker */
};

void pt_team_want_jobs(PtStore *store, GHashTable *jobs)
{
    if (g_hash_table_size(jobs) > MOST_PULLS) {
        pt_team_want(store, &(PtNeeds){.what = PT_NEED_SUMMARIES});
        return;
    }
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(jobs, NULL);
    for (const char **job = names; *job; job++)
        pt_team_want(store, &(PtNeeds){PT_NEED_SUMMARIES, .runs.job = *job});
}

bool pt_team_want_for_merge(PtStore *store, PtStore *source, const char *project, GError **error)
{
    const PtSqlValue *values = PT_VALUES(PT_TEXT(project));
    int64_t has_defects = 0;
    if (!pt_store_select_int(source, "SELECT 1 FROM defects WHERE project = ?1 LIMIT 1", values, &has_defects, error))
        return false;
    g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(PtQuery) query = pt_store_query(source, "SELECT DISTINCT job FROM runs WHERE project = ?1", values);
    while (pt_query_next(query))
        g_hash_table_add(jobs, pt_query_copy_text(query, 0));
    if (!pt_query_check(query, error))
        return false;
    pt_team_want_jobs(store, jobs);
    if (has_defects)
        pt_team_want(store, &(PtNeeds){.what = PT_NEED_DEFECTS});
    return true;
}
