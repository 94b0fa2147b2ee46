#include "suites/history/failures.h"

#include "suites/history/builds.h"
#include "suites/history/flaky.h"

enum {
    DEFAULT_BRANCH_BUILDS = 5 /* the latest may have run only some tests */
};

static void free_failure(gpointer data)
{
    PtTestFailure *failure = data;
    g_free(failure->name);
    g_free(failure->message);
    g_free(failure);
}

/* A build at a desk (see pt_build_is_at_desk) also tests what is not committed. So its failures are not the default
 * branch's if its commit has passed, or is the very one that is on trial there. */
#define FAILED_BY_ITS_EDITS                                                                                            \
    "EXISTS (SELECT 1 FROM test_parts p WHERE p.project = ?1 AND p.build_id = b.id "                                   \
    "AND p.run = '' AND p.attempt > 0 AND p.troubles IS NOT NULL) "                                                    \
    "AND EXISTS (SELECT 1 FROM test_builds o WHERE o.project = ?1 AND o.commit_sha = b.commit_sha "                    \
    "AND ((o.id = ?2 AND o.lineage = '') OR NOT EXISTS "                                                               \
    "(SELECT 1 FROM test_parts p WHERE p.project = ?1 AND p.build_id = o.id AND p.troubles IS NOT NULL)))"

static PtQuery *query_earlier_builds(PtStore *store, const char *project, const char *id)
{
    return pt_store_query(
        store,
        "SELECT id FROM test_builds b WHERE project = ?1 AND lineage = '' AND (started_at, stored_at) < "
        "(SELECT started_at, stored_at FROM test_builds WHERE project = ?1 AND id = ?2) "
        "AND NOT (" FAILED_BY_ITS_EDITS ") ORDER BY started_at DESC, stored_at DESC LIMIT ?3",
        PT_VALUES(PT_TEXT(project), PT_TEXT(id), PT_INT(DEFAULT_BRANCH_BUILDS)));
}

/* `open` holds the failures by name, and loses those that an earlier build ran. */
static bool mark_inherited(PtStore *store, const char *project, const char *id, GHashTable *open, GError **error)
{
    g_autoptr(PtQuery) earlier = query_earlier_builds(store, project, id);
    while (g_hash_table_size(open) && pt_query_next(earlier)) {
        g_autoptr(PtBuild) build = pt_builds_load(store, project, pt_query_text(earlier, 0), NULL, error);
        if (!build)
            return false;
        for (guint i = 0; i < build->tests->len; i++) {
            const PtBuildTest *result = pt_build_test(build, i);
            gpointer failure = NULL;
            if (result->outcome != PT_RAN_SKIPPED && g_hash_table_steal_extended(open, result->name, NULL, &failure))
                ((PtTestFailure *)failure)->fails_on_default_branch = result->outcome == PT_RAN_FAILED;
        }
    }
    return pt_query_check(earlier, error);
}

static bool mark_flaky(PtStore *store, const char *project, const char *id, GHashTable *failures, GError **error)
{
    g_autoptr(GPtrArray) flaky = pt_flaky_tests_find(store, project, id, error);
    for (guint i = 0; flaky && i < flaky->len; i++) {
        PtTestFailure *failure = g_hash_table_lookup(failures, ((const PtFlakyTest *)flaky->pdata[i])->name);
        if (failure)
            failure->known_flaky = true;
    }
    return flaky != NULL;
}

static bool list_failures(PtStore *store, const PtTestRunFilter *filter, const char *id, const char *job,
                          GPtrArray *failures, GError **error)
{
    g_autoptr(PtBuild) build = pt_builds_load(store, filter->project, id, job, error);
    if (!build)
        return false;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < build->tests->len; i++) {
        const PtBuildTest *result = pt_build_test(build, i);
        if (result->outcome != PT_RAN_FAILED)
            continue;
        PtTestFailure failure = {.name = g_strdup(result->name), .message = g_strdup(result->message)};
        g_ptr_array_add(failures, g_memdup2(&failure, sizeof failure));
        g_hash_table_insert(by_name, failure.name, failures->pdata[failures->len - 1]);
    }
    return failures->len == 0 || ((filter->flakes_unmarked || mark_flaky(store, filter->project, id, by_name, error)) &&
                                  mark_inherited(store, filter->project, id, by_name, error));
}

static PtQuery *query_own_build(PtStore *store, const PtTestRunFilter *filter)
{
    /* One text for each case, and an order that no index has, so that the index of runs or of commits is used. */
    const char *of_commit = filter->commit ? " AND b.commit_sha = ?4" : "";
    g_autofree char *sql = g_strconcat(
        "SELECT b.id, p.job FROM test_builds b JOIN test_parts p ON p.project = b.project AND p.build_id = b.id "
        "WHERE b.project = ?1 AND (?2 = '' OR p.job = ?2 OR p.job = ?2 || ' (' || ?3 || ')') "
        "AND b.stored_at >= ?5 AND b.stored_at < ?6",
        filter->run ? " AND p.run = ?3" : of_commit, " ORDER BY b.stored_at + 0 DESC LIMIT 1", NULL);
    return pt_store_query(store, sql,
                          PT_VALUES(PT_TEXT(filter->project), PT_TEXT(filter->job ? filter->job : ""),
                                    PT_TEXT(filter->run ? filter->run : ""), PT_TEXT(filter->commit),
                                    PT_INT(filter->since), PT_INT(filter->until ? filter->until : G_MAXINT64)));
}

GPtrArray *pt_test_failures_list_sources(PtStore *store, const PtTestRunFilter *filter, bool *troubled, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(PtQuery) own = query_own_build(store, filter);
    int64_t troubles = 0;
    if (pt_query_next(own))
        g_ptr_array_add(ids, pt_query_copy_text(own, 0));
    if (!pt_query_check(own, error) ||
        (ids->len &&
         !pt_store_select_int(store,
                              "SELECT 1 FROM test_parts WHERE project = ?1 AND build_id = ?2 AND troubles IS NOT NULL",
                              PT_VALUES(PT_TEXT(filter->project), PT_TEXT(ids->pdata[0])), &troubles, error)))
        return NULL;
    *troubled = troubles;
    g_autoptr(PtQuery) earlier = troubles ? query_earlier_builds(store, filter->project, ids->pdata[0]) : NULL;
    while (earlier && pt_query_next(earlier))
        g_ptr_array_add(ids, pt_query_copy_text(earlier, 0));
    return !earlier || pt_query_check(earlier, error) ? g_steal_pointer(&ids) : NULL;
}

GPtrArray *pt_test_failures_find(PtStore *store, const PtTestRunFilter *filter, GError **error)
{
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(free_failure);
    g_autoptr(PtQuery) latest = query_own_build(store, filter);
    if (pt_query_next(latest) && !list_failures(store, filter, pt_query_text(latest, 0),
                                                filter->job ? pt_query_text(latest, 1) : NULL, failures, error))
        return NULL;
    return pt_query_check(latest, error) ? g_steal_pointer(&failures) : NULL;
}
