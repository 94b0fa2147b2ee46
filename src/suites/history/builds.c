#include "suites/history/builds.h"

#include "base/text.h"
#include "suites/history/part_blob.h"

#include <math.h>
#include <xxhash.h>

PtBuild *pt_build_new_in_context(const PtRunContext *context)
{
    PtBuild *build = pt_build_new();
    build->lineage = g_string_chunk_insert(build->strings, pt_context_lineage(context));
    build->branch = pt_build_keep(build, context->branch);
    build->commit = pt_build_keep(build, context->commit);
    build->run = pt_build_keep(build, context->run);
    /* Travis gives all legs one name unless the user names them, so another run is no sign of a retry there. */
    g_autofree char *job =
        context->job ? pt_job_name(NULL, context->job, g_strcmp0(context->system, "travis") == 0 ? context->run : NULL)
                     : NULL;
    build->job = pt_build_keep(build, job);
    build->attempt = context->attempt;
    build->started_at = g_get_real_time();
    if (context->run) {
        /* Some systems count runs per job or per branch. */
        g_autofree char *id =
            g_strdup_printf("%s@%.12s%s%s", context->pipeline ? context->pipeline : context->run,
                            context->commit ? context->commit : "", *build->lineage ? "/" : "", build->lineage);
        build->id = pt_build_keep(build, id);
    }
    return build;
}

static char *digest_of(GBytes *bytes)
{
    XXH128_hash_t hash = XXH3_128bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", hash.high64, hash.low64);
}

bool pt_builds_reopen(PtStore *store, const char *project, const char *id, GError **error)
{
    return pt_store_execute(store,
                            "DELETE FROM test_memories WHERE project = ?1 AND EXISTS (SELECT 1 FROM test_builds b "
                            "WHERE b.project = ?1 AND b.id = ?2 AND b.lineage = '' AND (b.started_at, b.stored_at) <= "
                            "(test_memories.started_at, test_memories.stored_at))",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(id)), error);
}

/* `*now` is later than any build stored before, so that builds without dates keep the order they came in. */
static bool add_build(PtStore *store, const char *project, const char *id, const PtBuild *build, int64_t *now,
                      GError **error)
{
    if (!pt_store_select_int(store, "SELECT max(stored_at) FROM test_builds WHERE project = ?1",
                             PT_VALUES(PT_TEXT(project)), now, error))
        return false;
    *now = MAX(*now + 1, g_get_real_time());
    return pt_store_execute(store,
                            "INSERT INTO test_builds (project, id, lineage, branch, commit_sha, started_at, stored_at) "
                            "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO NOTHING",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(id), PT_TEXT(build->lineage), PT_TEXT(build->branch),
                                      PT_TEXT(build->commit), PT_INT(build->started_at ? build->started_at : *now),
                                      PT_INT(*now)),
                            error) &&
           pt_builds_reopen(store, project, id, error);
}

typedef struct {
    const char *build_id, *digest;
    int64_t stored_at, tests;
    GBytes *troubles, *results;
} Part;

static bool insert_part(PtStore *store, const char *project, const PtBuild *build, const Part *part, GError **error)
{
    size_t size = g_bytes_get_size(part->results) + (part->troubles ? g_bytes_get_size(part->troubles) : 0);
    return pt_store_execute(store,
                            "INSERT INTO test_parts (project, build_id, digest, job, run, attempt, stored_at, tests, "
                            "stored_bytes, troubles, results) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(part->build_id), PT_TEXT(part->digest),
                                      PT_TEXT(build->job ? build->job : ""), PT_TEXT(build->run ? build->run : ""),
                                      PT_INT(build->attempt), PT_INT(part->stored_at), PT_INT(part->tests),
                                      PT_INT(size), PT_BYTES(part->troubles), PT_BYTES(part->results)),
                            error);
}

bool pt_builds_add(PtStore *store, const char *project, const PtBuild *build, const char *digest, bool *added,
                   GError **error)
{
    g_autoptr(GBytes) results = pt_part_encode(build, false);
    g_autofree char *part = digest ? g_strdup(digest) : digest_of(results);
    const char *id = build->id ? build->id : part;
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    int64_t known = 0, now = 0;
    if (!transaction ||
        !pt_store_select_int(store, "SELECT 1 FROM test_parts WHERE project = ?1 AND build_id = ?2 AND digest = ?3",
                             PT_VALUES(PT_TEXT(project), PT_TEXT(id), PT_TEXT(part)), &known, error))
        return false;
    if (added)
        *added = !known;
    if (known)
        return pt_transaction_commit(transaction, error);
    g_autoptr(GBytes) troubles = pt_part_encode(build, true);
    return add_build(store, project, id, build, &now, error) &&
           insert_part(store, project, build, &(Part){id, part, now, build->tests->len, troubles, results}, error) &&
           pt_transaction_commit(transaction, error);
}

bool pt_builds_name_parts(PtStore *store, const char *project, const PtBuild *build, const GPtrArray *digests,
                          GError **error)
{
    g_autoptr(PtBuild) nothing = pt_build_new();
    nothing->changed_lines = build->changed_lines;
    g_autoptr(GBytes) results = pt_part_encode(nothing, false);
    Part part = {.build_id = build->id, .stored_at = g_get_real_time(), .results = results};
    for (guint i = 0; i < digests->len; i++) {
        part.digest = digests->pdata[i];
        if (!insert_part(store, project, build, &part, error))
            return false;
    }
    return true;
}

bool pt_builds_has_part(PtStore *store, const char *project, const char *id, const char *digest, bool *found,
                        GError **error)
{
    int64_t any = 0;
    bool read = pt_store_select_int(
        store, "SELECT 1 FROM test_parts WHERE project = ?1 AND digest = ?2 AND (?3 = '' OR build_id = ?3) LIMIT 1",
        PT_VALUES(PT_TEXT(project), PT_TEXT(digest), PT_TEXT(id ? id : "")), &any, error);
    *found = any;
    return read;
}

char *pt_builds_previous_commit(PtStore *store, const PtRunContext *context)
{
    g_autoptr(PtQuery) latest =
        pt_store_query(store,
                       "SELECT commit_sha FROM test_builds WHERE project = ?1 AND lineage = ?2 AND commit_sha <> ?3 "
                       "ORDER BY started_at DESC, stored_at DESC LIMIT 1",
                       PT_VALUES(PT_TEXT(context->project), PT_TEXT(pt_context_lineage(context)),
                                 PT_TEXT(context->commit ? context->commit : "")));
    return pt_query_next(latest) ? g_strdup(pt_query_text(latest, 0)) : NULL;
}

bool pt_builds_damaged(PtStore *store, const char *id, GError **error)
{
    return pt_fail(error, PT_ERROR_CORRUPT,
                   "%s: the test results of build %s are damaged; restore the store, or move it away to start anew",
                   pt_store_path(store), id);
}

/* Which job a result came from, and which try of it. Both only grow, part by part. */
typedef struct {
    uint32_t job, attempt;
} Origin;

/* A test's results so far: of the jobs that are done, and of the current one. */
typedef struct {
    Origin origin;
    PtRan settled, current;
    bool failed_before;
} Standing;

static PtRan outcome_of(const Standing *standing)
{
    PtRan current = standing->failed_before && standing->current == PT_RAN_PASSED ? PT_RAN_FLAKY : standing->current;
    return MAX(standing->settled, current);
}

static void combine(PtBuildTest *test, Standing *standing, const PtBuildTest *later, Origin origin)
{
    if (later->outcome == PT_RAN_SKIPPED)
        return;
    if (origin.job != standing->origin.job)
        *standing = (Standing){.settled = outcome_of(standing)};
    else if (origin.attempt != standing->origin.attempt)
        *standing = (Standing){.settled = standing->settled,
                               .failed_before = standing->failed_before || standing->current >= PT_RAN_FLAKY};
    standing->origin = origin;
    standing->current = MAX(standing->current, later->outcome);
    test->outcome = outcome_of(standing);
    test->seconds = fmaxf(test->seconds, later->seconds);
    test->attempts = MAX(test->attempts, later->attempts);
    test->message = later->message ? later->message : test->message;
}

static void combine_tests(PtBuild *build, const Origin *origins)
{
    g_autoptr(GHashTable) places = g_hash_table_new(pt_text_hash, g_str_equal);
    g_autofree Standing *standings = g_new(Standing, build->tests->len);
    guint kept = 0;
    for (guint i = 0; i < build->tests->len; i++) {
        PtBuildTest test = *pt_build_test(build, i);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, test.name));
        if (place) {
            combine(pt_build_test(build, place - 1), &standings[place - 1], &test, origins[i]);
            continue;
        }
        standings[kept] = (Standing){.origin = origins[i], .current = test.outcome};
        *pt_build_test(build, kept++) = test;
        g_hash_table_insert(places, (gpointer)test.name, GUINT_TO_POINTER(kept));
    }
    g_array_set_size(build->tests, kept);
}

static void combine_changes(PtBuild *build)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint kept = 0;
    for (guint i = 0; i < build->changes->len; i++)
        if (g_hash_table_add(seen, build->changes->pdata[i]))
            build->changes->pdata[kept++] = build->changes->pdata[i];
    g_ptr_array_set_size(build->changes, (gint)kept);
}

PtBuild *pt_builds_load(PtStore *store, const char *project, const char *id, const char *job, GError **error)
{
    g_autoptr(PtBuild) build = pt_build_new();
    build->id = pt_build_keep(build, id);
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(Origin));
    /* Runs of one job are ordered as numbers. */
    g_autoptr(PtQuery) parts =
        pt_store_query(store,
                       "SELECT job, run, attempt, results FROM test_parts WHERE project = ?1 AND "
                       "build_id = ?2 AND (?3 = '' OR job = ?3) "
                       "ORDER BY job, length(run), run, attempt, digest",
                       PT_VALUES(PT_TEXT(project), PT_TEXT(id), PT_TEXT(job ? job : "")));
    Origin origin = {0};
    while (pt_query_next(parts)) {
        const char *part_job = pt_build_keep(build, pt_query_text(parts, 0));
        const char *part_run = pt_build_keep(build, pt_query_text(parts, 1));
        int attempt = (int)pt_query_int(parts, 2);
        origin.job += g_strcmp0(part_job, build->job) != 0;
        origin.attempt += g_strcmp0(part_run, build->run) != 0 || attempt != build->attempt;
        build->job = part_job;
        build->run = part_run;
        build->attempt = attempt;
        size_t size = 0;
        const void *results = pt_query_blob(parts, 3, &size);
        if (!pt_part_decode(results, size, build) && !pt_builds_damaged(store, id, error))
            return NULL;
        while (origins->len < build->tests->len)
            g_array_append_val(origins, origin);
    }
    if (!pt_query_check(parts, error))
        return NULL;
    combine_tests(build, (const Origin *)origins->data);
    combine_changes(build);
    return g_steal_pointer(&build);
}
