/* The stored memory holds a lineage's runs but the latest, which waits and is added on each load. So the latest run
 * can gain a step, be marked or be explained with no rebuild. */
#include "logs/runs/history.h"

#include "logs/memory/branch_runs.h"
#include "logs/runs/aliases.h"
#include "logs/runs/run_rows.h"

typedef struct {
    const char *project, *job, *lineage;
    const char *except_id; /* "" for none */
    int64_t before;        /* only runs that started earlier */
} Scope;

#define SCOPE_VALUES(scope)                                                                                            \
    PT_TEXT((scope)->project), PT_TEXT((scope)->job), PT_TEXT((scope)->lineage), PT_TEXT((scope)->except_id),          \
        PT_INT((scope)->before)
#define IN_SCOPE "WHERE project = ?1 AND job = ?2 AND lineage = ?3 AND id <> ?4 AND started_at < ?5 "
#define LATEST "ORDER BY started_at DESC, id DESC LIMIT ?6"

/* Sets `memory` to NULL if there is none, or it is of another version or holds runs past the scope. */
static bool read_cache(PtStore *store, const Scope *scope, PtMemory **memory, int64_t *through, GError **error)
{
    g_autoptr(PtQuery) query =
        pt_store_query(store, "SELECT through, data FROM job_memories WHERE project = ?1 AND job = ?2 AND lineage = ?3",
                       PT_VALUES(SCOPE_VALUES(scope)));
    if (pt_query_next(query) && pt_query_int(query, 0) < scope->before) {
        g_autoptr(GBytes) blob = pt_query_copy_bytes(query, 1);
        *memory = pt_memory_decode(blob, NULL);
        *through = pt_query_int(query, 0);
    }
    return pt_query_check(query, error);
}

/* Runs that overlap have no true order, so only one that ended before a learned one began is out of order. */
static bool can_follow(const GPtrArray *waiting, int64_t through)
{
    for (guint i = 0; i < waiting->len; i++) {
        const PtRun *run = waiting->pdata[i];
        if (MAX(run->started_at, run->ended_at) < through)
            return false;
    }
    return waiting->len < PT_MEMORY_RUNS;
}

static bool learn_run(PtStore *store, PtMemory *memory, const PtRun *run, GError **error)
{
    g_autoptr(PtSummary) summary = NULL;
    if (run->stopped)
        summary = pt_summary_new();
    else if (!pt_run_load_summary(store, run->project, run->id, &summary, error))
        return false;
    PtLesson lesson = run->outcome == PT_OUTCOME_PASS ? PT_LESSON_PASSED : PT_LESSON_FAILED;
    if (summary)
        pt_memory_learn(memory, summary, run->stopped ? PT_LESSON_CUT_SHORT : lesson);
    return true;
}

/* The waiting runs or, where there is no cache or it will not do, the latest runs; that clears `cached`. */
static GPtrArray *select_lessons(PtStore *store, const Scope *scope, bool *cached, int64_t through, GError **error)
{
    const PtSqlValue *values = PT_VALUES(SCOPE_VALUES(scope), PT_INT(PT_MEMORY_RUNS));
    if (*cached) {
        g_autoptr(GPtrArray) waiting = pt_runs_select(store, IN_SCOPE "AND lesson = 'waiting' " LATEST, values, error);
        if (!waiting || can_follow(waiting, through))
            return g_steal_pointer(&waiting);
    }
    *cached = false;
    return pt_runs_select(store, IN_SCOPE "AND lesson IN ('learned', 'waiting') " LATEST, values, error);
}

static PtMemory *build(PtStore *store, const Scope *scope, int64_t *through, GError **error)
{
    g_autoptr(PtMemory) memory = NULL;
    if (!read_cache(store, scope, &memory, through, error))
        return NULL;
    bool cached = memory;
    g_autoptr(GPtrArray) runs = select_lessons(store, scope, &cached, *through, error);
    if (!runs)
        return NULL;
    if (!cached) {
        g_clear_pointer(&memory, pt_memory_free);
        memory = pt_memory_new();
        *through = G_MININT64;
    }
    for (guint i = runs->len; i-- > 0;) {
        const PtRun *run = runs->pdata[i];
        if (!learn_run(store, memory, run, error))
            return NULL;
        *through = MAX(*through, run->started_at);
    }
    return g_steal_pointer(&memory);
}

static PtMemory *load_lineage(PtStore *store, const Scope *scope, GError **error)
{
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    int64_t through = 0;
    return snapshot ? build(store, scope, &through, error) : NULL;
}

static GPtrArray *select_branch_runs(PtStore *store, const Scope *trunk, GError **error)
{
    return pt_runs_select(store,
                          "WHERE project = ?1 AND job = ?2 AND lineage <> ?3 AND id <> ?4 AND started_at < ?5 "
                          "AND outcome = 'pass' AND stopped = 0 AND lesson IN ('learned', 'waiting') " LATEST,
                          PT_VALUES(SCOPE_VALUES(trunk), PT_INT(PT_BRANCH_RUNS)), error);
}

static PtBranchRuns *load_branch_runs(PtStore *store, const Scope *trunk, GError **error)
{
    g_autoptr(GPtrArray) runs = select_branch_runs(store, trunk, error);
    if (!runs)
        return NULL;
    g_autoptr(PtBranchRuns) others = pt_branch_runs_new();
    for (guint i = runs->len; i-- > 0;) {
        const PtRun *run = runs->pdata[i];
        g_autoptr(PtSummary) summary = NULL;
        if (!pt_run_load_summary(store, run->project, run->id, &summary, error))
            return NULL;
        if (summary)
            pt_branch_runs_add(others, run->lineage, summary);
    }
    return g_steal_pointer(&others);
}

static PtMemory *load_combined(PtStore *store, const Scope *scope, GError **error)
{
    Scope trunk = *scope;
    trunk.lineage = "";
    g_autoptr(PtMemory) base = load_lineage(store, &trunk, error);
    if (!base || !*scope->lineage)
        return g_steal_pointer(&base);
    g_autoptr(PtBranchRuns) others =
        pt_branch_runs_needed(base) ? load_branch_runs(store, &trunk, error) : pt_branch_runs_new();
    g_autoptr(PtMemory) branch = others ? load_lineage(store, scope, error) : NULL;
    return branch ? pt_branch_runs_combine(others, base, scope->lineage, branch) : NULL;
}

PtMemory *pt_history_load(PtStore *store, const PtRunContext *context, const char *except_id, GError **error)
{
    g_autofree char *job = pt_alias_resolve(store, context->project, context->job, error);
    Scope scope = {context->project, job, pt_context_lineage(context), except_id ? except_id : "", G_MAXINT64};
    return job ? load_combined(store, &scope, error) : NULL;
}

PtMemory *pt_history_before(PtStore *store, const PtRun *run, GError **error)
{
    return load_combined(store, &(Scope){run->project, run->job, run->lineage, run->id, run->started_at}, error);
}

PtMemory *pt_history_lineage_before(PtStore *store, const PtRun *run, const char *lineage, GError **error)
{
    return load_lineage(store, &(Scope){run->project, run->job, lineage, run->id, run->started_at}, error);
}

/* Takes `owned`, which is NULL after a failure. */
static bool add_ids(GPtrArray *ids, GPtrArray *owned)
{
    g_autoptr(GPtrArray) runs = owned;
    for (guint i = 0; runs && i < runs->len; i++)
        g_ptr_array_add(ids, g_strdup(((const PtRun *)runs->pdata[i])->id));
    return runs;
}

static bool list_lessons(PtStore *store, const Scope *scope, bool rebuilt, GPtrArray *ids, GError **error)
{
    g_autoptr(PtQuery) cache = pt_store_query(
        store, "SELECT through FROM job_memories WHERE project = ?1 AND job = ?2 AND lineage = ?3 AND through < ?4",
        PT_VALUES(PT_TEXT(scope->project), PT_TEXT(scope->job), PT_TEXT(scope->lineage), PT_INT(scope->before)));
    bool cached = pt_query_next(cache) && !rebuilt;
    return pt_query_check(cache, error) &&
           add_ids(ids, select_lessons(store, scope, &cached, cached ? pt_query_int(cache, 0) : 0, error));
}

GPtrArray *pt_history_list_sources(PtStore *store, const PtRun *run, bool rebuilt, GError **error)
{
    Scope own = {run->project, run->job, run->lineage, run->id, run->started_at}, trunk = own;
    trunk.lineage = "";
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    bool listed = list_lessons(store, &own, rebuilt, ids, error) &&
                  (!*run->lineage || (list_lessons(store, &trunk, false, ids, error) &&
                                      add_ids(ids, select_branch_runs(store, &trunk, error))));
    return listed ? g_steal_pointer(&ids) : NULL;
}

static bool save(PtStore *store, const Scope *scope, GError **error)
{
    int64_t through = 0;
    g_autoptr(PtMemory) memory = build(store, scope, &through, error);
    if (!memory)
        return false;
    g_autoptr(GBytes) blob = pt_memory_encode(memory);
    return pt_store_execute(store,
                            "INSERT INTO job_memories (project, job, lineage, through, data) "
                            "VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (project, job, lineage) "
                            "DO UPDATE SET through = excluded.through, data = excluded.data",
                            PT_VALUES(PT_TEXT(scope->project), PT_TEXT(scope->job), PT_TEXT(scope->lineage),
                                      PT_INT(through), PT_BYTES(blob)),
                            error) &&
           pt_store_execute(store, "UPDATE runs SET lesson = 'learned' " IN_SCOPE "AND lesson = 'waiting'",
                            PT_VALUES(SCOPE_VALUES(scope)), error);
}

bool pt_history_learn(PtStore *store, const char *project, const char *job, const char *lineage, GError **error)
{
    Scope scope = {project, job, lineage, "", G_MAXINT64};
    g_autoptr(PtTransaction) transaction = pt_store_begin(store, error);
    if (!transaction)
        return false;
    g_autoptr(GPtrArray) waiting = pt_runs_select(store, IN_SCOPE "AND lesson = 'waiting' " LATEST,
                                                  PT_VALUES(SCOPE_VALUES(&scope), PT_INT(1)), error);
    if (!waiting)
        return false;

    if (waiting->len) {
        const PtRun *latest = waiting->pdata[0];
        int64_t later = 0;
        if (!pt_store_select_int(store,
                                 "SELECT 1 FROM runs " IN_SCOPE "AND lesson = 'learned' AND started_at > ?6 LIMIT 1",
                                 PT_VALUES(SCOPE_VALUES(&scope), PT_INT(latest->started_at)), &later, error))
            return false;
        if (!later)
            scope.except_id = latest->id;
    }
    return save(store, &scope, error) && pt_transaction_commit(transaction, error);
}
