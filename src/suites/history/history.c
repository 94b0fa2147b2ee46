#include "suites/history/history.h"

#include "suites/history/builds.h"
#include "suites/order/slate.h"

enum {
    OPEN_BUILDS = 2, /* the latest stay out of the stored memory, because their shards may still come */
    BRANCH_BUILDS = 200,
    BRANCH_RESULTS = 200000
};

/* Where a build stands in its lineage. */
typedef struct {
    int64_t started_at, stored_at;
} Place;

typedef struct {
    PtStore *store;
    const char *project;
    PtSuiteMemory *memory;
    Place through;
    GPtrArray *ids; /* if set, builds are listed here and not learned */
} Reading;

static bool learn_build(const Reading *reading, PtSlate *slate, const char *id, GError **error)
{
    g_autoptr(PtBuild) build = pt_builds_load(reading->store, reading->project, id, NULL, error);
    if (!build)
        return false;
    pt_slate_fill(slate, reading->memory, build);
    pt_slate_learn(slate, reading->memory, build);
    return true;
}

/* Learns the lineage's builds after `through`, at most `limit` of them. */
static bool learn_builds(Reading *reading, const char *lineage, int64_t limit, GError **error)
{
    g_autoptr(PtSlate) slate = pt_slate_new();
    g_autoptr(PtQuery) builds =
        pt_store_query(reading->store,
                       "SELECT id, started_at, stored_at FROM test_builds WHERE project = ?1 AND lineage = ?2 "
                       "AND (started_at, stored_at) > (?3, ?4) ORDER BY started_at, stored_at LIMIT ?5",
                       PT_VALUES(PT_TEXT(reading->project), PT_TEXT(lineage), PT_INT(reading->through.started_at),
                                 PT_INT(reading->through.stored_at), PT_INT(limit)));
    while (pt_query_next(builds)) {
        if (reading->ids)
            g_ptr_array_add(reading->ids, pt_query_copy_text(builds, 0));
        else if (!learn_build(reading, slate, pt_query_text(builds, 0), error))
            return false;
        reading->through = (Place){pt_query_int(builds, 1), pt_query_int(builds, 2)};
    }
    return pt_query_check(builds, error);
}

/* Starts from nothing if there is no stored memory that this release can read. */
static bool load_stored(Reading *reading, GError **error)
{
    g_autoptr(PtQuery) stored =
        pt_store_query(reading->store, "SELECT started_at, stored_at, data FROM test_memories WHERE project = ?1",
                       PT_VALUES(PT_TEXT(reading->project)));
    if (pt_query_next(stored)) {
        size_t size = 0;
        const void *data = pt_query_blob(stored, 2, &size);
        reading->through = (Place){pt_query_int(stored, 0), pt_query_int(stored, 1)};
        reading->memory = pt_suite_memory_decode(data, size);
    }
    if (!reading->memory) {
        reading->memory = pt_suite_memory_new();
        reading->through = (Place){G_MININT64, 0};
    }
    return pt_query_check(stored, error);
}

/* Moves `through` to just before the branch's latest builds: as many as the bounds allow, and at least one. */
static bool find_branch_start(Reading *reading, const char *lineage, GError **error)
{
    g_autoptr(PtQuery) builds = pt_store_query(
        reading->store,
        "SELECT started_at, stored_at, (SELECT sum(tests) FROM test_parts p WHERE p.project = ?1 AND p.build_id = "
        "b.id) "
        "FROM test_builds b WHERE project = ?1 AND lineage = ?2 ORDER BY started_at DESC, stored_at DESC LIMIT ?3",
        PT_VALUES(PT_TEXT(reading->project), PT_TEXT(lineage), PT_INT(BRANCH_BUILDS)));
    for (int64_t results = 0; results < BRANCH_RESULTS && pt_query_next(builds); results += pt_query_int(builds, 2))
        reading->through = (Place){pt_query_int(builds, 0), pt_query_int(builds, 1) - 1};
    return pt_query_check(builds, error);
}

static bool learn_the_rest(Reading *reading, const char *lineage, GError **error)
{
    return learn_builds(reading, "", G_MAXINT64, error) &&
           (!*lineage ||
            (find_branch_start(reading, lineage, error) && learn_builds(reading, lineage, G_MAXINT64, error)));
}

GPtrArray *pt_suite_history_list_sources(PtStore *store, const char *project, const char *lineage, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    Reading reading = {store, project, .through = {G_MININT64, 0}, .ids = ids};
    g_autoptr(PtQuery) stored = pt_store_query(
        store, "SELECT started_at, stored_at FROM test_memories WHERE project = ?1", PT_VALUES(PT_TEXT(project)));
    if (pt_query_next(stored))
        reading.through = (Place){pt_query_int(stored, 0), pt_query_int(stored, 1)};
    return pt_query_check(stored, error) && learn_the_rest(&reading, lineage, error) ? g_steal_pointer(&ids) : NULL;
}

PtSuiteMemory *pt_suite_history_load(PtStore *store, const char *project, const char *lineage, GError **error)
{
    Reading reading = {.store = store, .project = project};
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    if (snapshot && load_stored(&reading, error) && learn_the_rest(&reading, lineage, error))
        return reading.memory;
    pt_suite_memory_free(reading.memory);
    return NULL;
}

static bool bring_up_to_date(Reading *reading, GError **error)
{
    int64_t waiting = 0;
    if (!load_stored(reading, error) ||
        !pt_store_select_int(reading->store,
                             "SELECT count(*) FROM test_builds WHERE project = ?1 AND lineage = '' AND (started_at, "
                             "stored_at) > (?2, ?3)",
                             PT_VALUES(PT_TEXT(reading->project), PT_INT(reading->through.started_at),
                                       PT_INT(reading->through.stored_at)),
                             &waiting, error))
        return false;
    if (waiting <= OPEN_BUILDS)
        return true;
    if (!learn_builds(reading, "", waiting - OPEN_BUILDS, error))
        return false;
    g_autoptr(GBytes) data = pt_suite_memory_encode(reading->memory);
    return pt_store_execute(reading->store,
                            "INSERT INTO test_memories (project, started_at, stored_at, data) VALUES (?1, ?2, ?3, ?4) "
                            "ON CONFLICT (project) DO UPDATE SET started_at = ?2, stored_at = ?3, data = ?4",
                            PT_VALUES(PT_TEXT(reading->project), PT_INT(reading->through.started_at),
                                      PT_INT(reading->through.stored_at), PT_BYTES(data)),
                            error);
}

bool pt_suite_history_learn(PtStore *store, const char *project, const char *lineage, GError **error)
{
    if (*lineage)
        return true;
    Reading reading = {.store = store, .project = project};
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    bool done = transaction && bring_up_to_date(&reading, error) && pt_transaction_commit(transaction, error);
    pt_suite_memory_free(reading.memory);
    return done;
}
