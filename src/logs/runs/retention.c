#include "logs/runs/retention.h"

#include "base/compare.h"
#include "logs/runs/run_rows.h"

enum {
    TRIM_RUNS = 64, /* the most that one recorded run removes per bound */
    TRANSACTION_RUNS = 32,
    BRANCH_MEMORIES = 8, /* per job; others are rebuilt from their runs when they are needed */
};

typedef struct {
    PtStore *store;
    const char *project;
    const PtRetention *retention;
    int64_t limit;
    GHashTable *doomed; /* id to when the run started, in seconds */
} Sweep;

/* Maps the first column to the time in the second. */
static void add_row(GHashTable *texts, PtQuery *query)
{
    g_hash_table_insert(texts, pt_query_copy_text(query, 0), GSIZE_TO_POINTER(pt_query_int(query, 1) / G_USEC_PER_SEC));
}

static bool collect(PtStore *store, const char *sql, const PtSqlValue *values, GHashTable *texts, GError **error)
{
    g_autoptr(PtQuery) query = pt_store_query(store, sql, values);
    while (pt_query_next(query))
        add_row(texts, query);
    return pt_query_check(query, error);
}

static GHashTable *new_text_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static int64_t oldest_kept(const PtRetention *retention)
{
    return retention->days ? g_get_real_time() - MIN(retention->days, 1000000) * G_TIME_SPAN_DAY : G_MININT64;
}

static bool find_surplus(const Sweep *sweep, const char *job, GError **error)
{
    return !sweep->retention->runs_per_job ||
           collect(sweep->store,
                   "SELECT id, started_at FROM runs WHERE project = ?1 AND job = ?2 "
                   "ORDER BY started_at DESC, id DESC LIMIT ?3 OFFSET ?4",
                   PT_VALUES(PT_TEXT(sweep->project), PT_TEXT(job), PT_INT(sweep->limit),
                             PT_INT(sweep->retention->runs_per_job)),
                   sweep->doomed, error);
}

static bool find_expired(const Sweep *sweep, GError **error)
{
    return collect(sweep->store, "SELECT id, started_at FROM runs WHERE project = ?1 AND stored_at < ?2 LIMIT ?3",
                   PT_VALUES(PT_TEXT(sweep->project), PT_INT(oldest_kept(sweep->retention)), PT_INT(sweep->limit)),
                   sweep->doomed, error);
}

/* Keeps runs in order of how much their job holds up to them, newest first, until `room` is used. So a heavy job
 * cannot push out a light one. Each job's latest run always stays. */
static bool find_overflow(const Sweep *sweep, int64_t room, GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(sweep->store,
                       "SELECT id, started_at, stored_bytes, row_number() OVER newest, "
                       "sum(stored_bytes) OVER newest AS held FROM runs WHERE project = ?1 "
                       "WINDOW newest AS (PARTITION BY job ORDER BY started_at DESC, id DESC) ORDER BY held, 4, id",
                       PT_VALUES(PT_TEXT(sweep->project)));
    while (pt_query_next(query)) {
        if (g_hash_table_contains(sweep->doomed, pt_query_text(query, 0)))
            continue;
        room -= pt_query_int(query, 2);
        if (room < 0 && pt_query_int(query, 3) > 1)
            add_row(sweep->doomed, query);
    }
    return pt_query_check(query, error);
}

/* The dear query runs only once two cheaper ones show a need. `spare` is room to make beyond that need. */
static bool find_oversize(const Sweep *sweep, int64_t spare, GError **error)
{
    int64_t room = sweep->retention->bytes, used = 0;
    if (room && !pt_store_size(sweep->store, &used, error))
        return false;
    if (used > room && !pt_store_select_int(sweep->store, "SELECT sum(stored_bytes) FROM runs WHERE project = ?1",
                                            PT_VALUES(PT_TEXT(sweep->project)), &used, error))
        return false;
    return used <= room || find_overflow(sweep, room - spare, error);
}

static bool drop_idle_memories(PtStore *store, const char *project, const char *job, GError **error)
{
    return pt_store_execute(store,
                            "DELETE FROM job_memories WHERE project = ?1 AND job = ?2 AND lineage IN (SELECT lineage "
                            "FROM job_memories WHERE project = ?1 AND job = ?2 AND lineage <> '' "
                            "ORDER BY through DESC LIMIT 1000000 OFFSET ?3)",
                            PT_VALUES(PT_TEXT(project), PT_TEXT(job), PT_INT(BRANCH_MEMORIES)), error);
}

static int compare_starts(const void *first, const void *second, void *doomed)
{
    return PT_COMPARE(GPOINTER_TO_SIZE(g_hash_table_lookup(doomed, *(char *const *)first)),
                      GPOINTER_TO_SIZE(g_hash_table_lookup(doomed, *(char *const *)second)));
}

/* The oldest first: neighbours in time share pages, and a sweep that is cut short leaves no gap. */
static bool remove_doomed(const Sweep *sweep, GError **error)
{
    guint count = 0;
    g_autofree const char **ids = (const char **)g_hash_table_get_keys_as_array(sweep->doomed, &count);
    g_qsort_with_data(ids, (gint)count, sizeof *ids, compare_starts, sweep->doomed);
    for (guint first = 0; first < count; first += TRANSACTION_RUNS) {
        g_autoptr(PtTransaction) transaction = pt_store_begin(sweep->store, error);
        if (!transaction)
            return false;
        for (guint i = first; i < MIN(count, first + TRANSACTION_RUNS); i++)
            if (!pt_run_delete(sweep->store, sweep->project, ids[i], error))
                return false;
        if (!pt_transaction_commit(transaction, error))
            return false;
    }
    if (count && !pt_store_execute(sweep->store,
                                   "DELETE FROM job_models WHERE project = ?1 AND NOT EXISTS (SELECT 1 FROM runs "
                                   "WHERE project = ?1 AND job = job_models.job)",
                                   PT_VALUES(PT_TEXT(sweep->project)), error))
        return false;
    return !count ||
           pt_store_execute(sweep->store,
                            "DELETE FROM job_memories WHERE project = ?1 AND NOT EXISTS (SELECT 1 FROM runs "
                            "WHERE project = ?1 AND job = job_memories.job AND lineage = job_memories.lineage)",
                            PT_VALUES(PT_TEXT(sweep->project)), error);
}

bool pt_runs_trim(PtStore *store, const char *project, const char *job, const PtRetention *retention, GError **error)
{
    g_autoptr(GHashTable) doomed = new_text_set();
    Sweep sweep = {store, project, retention, TRIM_RUNS, doomed};
    return find_surplus(&sweep, job, error) && find_expired(&sweep, error) &&
           find_oversize(&sweep, retention->bytes / 32, error) && remove_doomed(&sweep, error) &&
           drop_idle_memories(store, project, job, error);
}

bool pt_runs_prune(PtStore *store, const char *project, const PtRetention *retention, bool dry_run, int64_t *removed,
                   GError **error)
{
    g_autoptr(GHashTable) doomed = new_text_set();
    Sweep sweep = {store, project, retention, G_MAXINT, doomed};
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT DISTINCT job FROM runs WHERE project = ?1", PT_VALUES(PT_TEXT(project)));
    g_autoptr(GPtrArray) jobs = pt_query_texts(query, error);
    if (!jobs)
        return false;
    for (guint i = 0; i < jobs->len; i++)
        if (!find_surplus(&sweep, jobs->pdata[i], error) ||
            (!dry_run && !drop_idle_memories(store, project, jobs->pdata[i], error)))
            return false;
    if (!find_expired(&sweep, error) || !find_oversize(&sweep, 0, error))
        return false;
    *removed = g_hash_table_size(doomed);
    return dry_run || remove_doomed(&sweep, error);
}
