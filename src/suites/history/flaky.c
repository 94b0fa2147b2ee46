#include "suites/history/flaky.h"

#include "base/text.h"
#include "suites/history/builds.h"
#include "suites/history/history.h"
#include "suites/history/part_blob.h"

enum {
    MAX_TROUBLED_PARTS = 2000,
    /* A quick fix leaves a lone failure too, so it takes several, and more than one in this many runs. */
    MIN_LONE_FAILURES = 3,
    LONE_FAILURE_RUNS = 200
};

typedef struct {
    PtStore *store;
    const char *project;
    GHashTable *tests;           /* PtFlakyTest by name */
    GPtrArray *troubled, *whole; /* if set, the ids of builds are listed here and nothing is weighed */
} Search;

static void free_flaky(gpointer data)
{
    PtFlakyTest *test = data;
    g_free(test->name);
    g_free(test->message);
    g_free(test->build);
    g_free(test);
}

static PtFlakyTest *entry(const Search *search, const char *name)
{
    PtFlakyTest *test = g_hash_table_lookup(search->tests, name);
    if (!test) {
        test = g_new0(PtFlakyTest, 1);
        test->name = g_strdup(name);
        g_hash_table_insert(search->tests, test->name, test);
    }
    return test;
}

static void accuse(const Search *search, const PtBuildTest *result, const char *build)
{
    PtFlakyTest *test = entry(search, result->name);
    *(result->outcome == PT_RAN_FLAKY ? &test->retried : &test->same_commit) += 1;
    if (!test->build) {
        test->build = g_strdup(build);
        test->message = g_strdup(result->message);
    }
}

/* Accuses those of the `failed` results, by name, that the job passed in build `other`. */
static bool compare_with(const Search *search, GHashTable *failed, const PtBuild *troubles, const char *other,
                         GError **error)
{
    if (search->whole) {
        g_ptr_array_add(search->whole, g_strdup(other));
        return true;
    }
    g_autoptr(PtBuild) build = pt_builds_load(search->store, search->project, other, troubles->job, error);
    for (guint i = 0; build && i < build->tests->len; i++) {
        const PtBuildTest *result = pt_build_test(build, i);
        gpointer failure = NULL;
        if ((result->outcome == PT_RAN_PASSED || result->outcome == PT_RAN_FLAKY) &&
            g_hash_table_steal_extended(failed, result->name, NULL, &failure))
            accuse(search, failure, troubles->id);
    }
    return build != NULL;
}

/* Only runs in CI count: elsewhere the files may differ from the commit. */
static bool weigh_part(const Search *search, const PtBuild *troubles, GError **error)
{
    g_autoptr(GHashTable) failed = g_hash_table_new(pt_text_hash, g_str_equal);
    for (guint i = 0; i < troubles->tests->len; i++) {
        PtBuildTest *result = pt_build_test(troubles, i);
        if (result->outcome == PT_RAN_FLAKY)
            accuse(search, result, troubles->id);
        else if (troubles->run)
            g_hash_table_insert(failed, (gpointer)result->name, result);
    }
    g_autoptr(PtQuery) others = pt_store_query(
        search->store,
        "SELECT b.id FROM (SELECT id FROM test_builds WHERE project = ?1 AND commit_sha = ?3 UNION SELECT ?2) b "
        "WHERE EXISTS (SELECT 1 FROM test_parts p WHERE p.project = ?1 AND p.build_id = b.id AND p.job = ?4 "
        "AND p.run <> '' AND (p.run <> ?5 OR p.attempt <> ?6)) ORDER BY b.id <> ?2, b.id LIMIT 4",
        PT_VALUES(PT_TEXT(search->project), PT_TEXT(troubles->id), PT_TEXT(troubles->commit),
                  PT_TEXT(troubles->job ? troubles->job : ""), PT_TEXT(troubles->run), PT_INT(troubles->attempt)));
    while (g_hash_table_size(failed) && pt_query_next(others))
        if (!compare_with(search, failed, troubles, pt_query_text(others, 0), error))
            return false;
    return pt_query_check(others, error);
}

static bool weigh_parts(const Search *search, const char *except, GError **error)
{
    g_autoptr(PtQuery) parts = pt_store_query(
        search->store,
        "SELECT b.id, b.commit_sha, p.job, p.run, p.attempt, p.troubles FROM test_builds b JOIN test_parts p "
        "ON p.project = b.project AND p.build_id = b.id WHERE b.project = ?1 AND b.id <> ?2 AND p.troubles IS NOT NULL "
        "ORDER BY b.stored_at DESC LIMIT ?3",
        PT_VALUES(PT_TEXT(search->project), PT_TEXT(except ? except : ""), PT_INT(MAX_TROUBLED_PARTS)));
    while (pt_query_next(parts)) {
        g_autoptr(PtBuild) troubles = pt_build_new();
        troubles->id = pt_build_keep(troubles, pt_query_text(parts, 0));
        troubles->commit = pt_build_keep(troubles, pt_query_text(parts, 1));
        troubles->job = pt_build_keep(troubles, pt_query_text(parts, 2));
        troubles->run = pt_build_keep(troubles, pt_query_text(parts, 3));
        troubles->attempt = (int)pt_query_int(parts, 4);
        size_t size = 0;
        const void *data = pt_query_blob(parts, 5, &size);
        if (!pt_part_decode(data, size, troubles))
            return pt_builds_damaged(search->store, pt_query_text(parts, 0), error);
        if (search->troubled)
            g_ptr_array_add(search->troubled, pt_query_copy_text(parts, 0));
        if (!weigh_part(search, troubles, error))
            return false;
    }
    return pt_query_check(parts, error);
}

static bool weigh_flips(const Search *search, GError **error)
{
    g_autoptr(PtSuiteMemory) memory = pt_suite_history_load(search->store, search->project, "", error);
    for (uint32_t i = 0; memory && i < memory->tests->len; i++) {
        const PtKnownTest *known = pt_known_test(memory, i);
        const PtTestRecord *record = &known->past.record;
        if (record->lone_failures < MAX(MIN_LONE_FAILURES, record->runs / LONE_FAILURE_RUNS) &&
            !g_hash_table_contains(search->tests, known->name))
            continue;
        PtFlakyTest *test = entry(search, known->name);
        test->lone_failures = record->lone_failures;
        test->runs = record->runs;
    }
    return memory != NULL;
}

static int by_evidence(gconstpointer first, gconstpointer second)
{
    const PtFlakyTest *a = *(PtFlakyTest *const *)first, *b = *(PtFlakyTest *const *)second;
    if (a->retried + a->same_commit != b->retried + b->same_commit)
        return a->retried + a->same_commit > b->retried + b->same_commit ? -1 : 1;
    if (a->lone_failures != b->lone_failures)
        return a->lone_failures > b->lone_failures ? -1 : 1;
    return strcmp(a->name, b->name);
}

GPtrArray *pt_flaky_tests_find(PtStore *store, const char *project, const char *except, GError **error)
{
    g_autoptr(GHashTable) tests = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_flaky);
    Search search = {store, project, .tests = tests};
    if (!weigh_parts(&search, except, error) || !weigh_flips(&search, error))
        return NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func(free_flaky);
    GHashTableIter each;
    gpointer test;
    for (g_hash_table_iter_init(&each, tests); g_hash_table_iter_next(&each, NULL, &test);
         g_hash_table_iter_steal(&each))
        g_ptr_array_add(found, test);
    g_ptr_array_sort(found, by_evidence);
    return found;
}

json_t *pt_flaky_test_to_json(const PtFlakyTest *test)
{
    return json_pack("{so sI sI sI sI so so}", "test", pt_json_text(test->name), "passed_on_retry",
                     (json_int_t)test->retried, "passed_on_same_commit", (json_int_t)test->same_commit, "lone_failures",
                     (json_int_t)test->lone_failures, "runs", (json_int_t)test->runs, "latest_build",
                     pt_json_text(test->build), "message", pt_json_text(test->message));
}

bool pt_flaky_tests_list_sources(PtStore *store, const char *project, GPtrArray *troubled, GPtrArray *whole,
                                 GError **error)
{
    g_autoptr(GHashTable) tests = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_flaky);
    return weigh_parts(&(Search){store, project, tests, troubled, whole}, NULL, error);
}
