/* Entries go oldest first and in batches, so that an import that meets a rate limit has still got somewhere. */
#include "app/ci/history.h"

#include "app/ci/batch.h"
#include "base/parallel.h"
#include "logs/runs/aliases.h"
#include "suites/history/history.h"

enum {
    BATCH_ENTRIES = 100
};

typedef struct {
    const PtCiRun *entry;
    GPtrArray *runs; /* NULL if they are not known */
    bool unsettled;
} Pending;

typedef struct {
    PtCiImport import;
    PtCiNaming naming;
    const char *picked_job;
    char *source;
    PtRedactor *redactor;
    GHashTable *jobs;
    GArray *pending;
    bool passed_over; /* a run of another job than the picked one */
} History;

static void clear_pending(void *data)
{
    g_clear_pointer(&((Pending *)data)->runs, g_ptr_array_unref);
}

#define ENTRY_KEY(history, entry) PT_TEXT((history)->naming.project), PT_TEXT((history)->source), PT_TEXT((entry)->key)

static bool consider(History *history, const PtCiRun *entry, GError **error)
{
    int64_t settled = 0; /* one more than its runs */
    if (!pt_store_select_int(history->import.store,
                             "SELECT runs + 1 FROM settled_imports WHERE project = ?1 AND source = ?2 AND entry = ?3",
                             PT_VALUES(ENTRY_KEY(history, entry)), &settled, error))
        return false;
    history->import.counts->runs.already_stored += settled ? settled - 1 : 0;
    if (!settled)
        g_array_append_vals(history->pending, &(Pending){.entry = entry, .unsettled = !entry->result}, 1);
    return true;
}

static void expand(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    History *history = data;
    Pending *pending = &g_array_index(history->pending, Pending, index);
    GError *failure = NULL;
    if (!pt_ci_import_goes_on(&history->import))
        pending->unsettled = true;
    else if (!(pending->runs = pt_ci_expand(history->import.ci, pending->entry, &failure)))
        pt_ci_import_note(&history->import, failure, &pending->unsettled);
}

static bool add_items(History *history, Pending *pending, GArray *items, GError **error)
{
    PtCiImport *import = &history->import;
    for (guint i = 0; pending->runs && i < pending->runs->len; i++) {
        PtCiRun *run = pending->runs->pdata[i];
        if (!pt_remote_run_name(run, import->ci, &history->naming, history->redactor, import->store, error))
            return false;
        if (history->picked_job && !pt_job_leg_of(run->context->job, history->picked_job)) {
            history->passed_over = true;
            continue;
        }
        g_hash_table_add(history->jobs, g_strdup(run->context->job));
        if (run->result)
            g_array_append_vals(items, &(PtCiItem){.run = run, .unsettled = &pending->unsettled}, 1);
        else
            import->counts->not_yet++;
    }
    return true;
}

static bool settle_entry(History *history, const Pending *pending, GError **error)
{
    PtStore *store = history->import.store;
    int64_t count = 0;
    for (guint i = 0; pending->runs && i < pending->runs->len; i++) {
        const PtRunContext *context = ((const PtCiRun *)pending->runs->pdata[i])->context;
        g_autoptr(PtRun) stored = NULL;
        if (!pt_run_look_up(store, context->project, context->job, context->run, context->attempt, &stored, error))
            return false;
        count += stored != NULL;
    }
    return pt_store_execute(store,
                            "INSERT INTO settled_imports (project, source, entry, runs) VALUES (?1, ?2, ?3, ?4) "
                            "ON CONFLICT DO NOTHING",
                            PT_VALUES(ENTRY_KEY(history, pending->entry), PT_INT(count)), error);
}

static bool settle(History *history, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(history->import.store, error);
    for (guint i = 0; transaction && i < history->pending->len; i++) {
        const Pending *pending = &g_array_index(history->pending, Pending, i);
        if (!pending->unsettled && !settle_entry(history, pending, error))
            return false;
    }
    return transaction && pt_transaction_commit(transaction, error);
}

static bool import_pending(History *history, GError **error)
{
    pt_parallel_for(history->import.options->threads, history->pending->len, expand, history);
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(PtCiItem));
    for (guint i = 0; i < history->pending->len; i++)
        if (!add_items(history, &g_array_index(history->pending, Pending, i), items, error))
            return false;
    bool stored = pt_ci_import_batch(&history->import, items, error) && settle(history, error);
    g_array_set_size(history->pending, 0);
    return stored;
}

static bool import_entries(History *history, const GPtrArray *entries, GError **error)
{
    for (guint i = 0; i < entries->len && !history->import.halt; i++)
        if (!consider(history, entries->pdata[i], error) ||
            ((history->pending->len == BATCH_ENTRIES || i + 1 == entries->len) && !import_pending(history, error)))
            return false;
    PtCiImportCounts *counts = history->import.counts;
    counts->runs.jobs = g_hash_table_size(history->jobs);
    if (history->passed_over && !counts->runs.jobs && !counts->runs.already_stored && !history->import.halt)
        return pt_fail(error, PT_ERROR_NOT_FOUND, "no job there is called \"%s\"; leave --job out to import them all",
                       history->picked_job);
    return true;
}

/* Ends an import that was `sound` so far. */
static bool finish(PtCiImport *import, bool sound, GError **error)
{
    g_mutex_clear(&import->lock);
    g_autoptr(GError) halt = import->halt;
    if (!sound ||
        (import->counts->test_reports && !pt_suite_history_learn(import->store, import->options->project, "", error)))
        return false;
    if (halt)
        g_propagate_error(error, g_error_copy(halt));
    return !halt;
}

bool pt_ci_import_history(PtStore *store, PtCi *ci, const PtCiNaming *naming, int64_t limit,
                          const PtImportOptions *options, PtCiImportCounts *counts, GError **error)
{
    *counts = (PtCiImportCounts){0};
    g_autoptr(GPtrArray) entries = pt_ci_list(ci, limit, error);
    const char *only_job = pt_ci_only_job(ci);
    g_autofree char *job =
        entries ? pt_alias_resolve(store, naming->project, naming->job ? naming->job : "", error) : NULL;
    if (!job)
        return false;
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autofree char *source = g_strjoin("\n", pt_ci_root(ci), job, only_job, NULL);
    pt_redact_owned(redactor, &source);
    g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Pending));
    g_array_set_clear_func(pending, clear_pending);
    History history = {.import = {.store = store, .ci = ci, .options = options, .counts = counts},
                       .naming = *naming,
                       .picked_job = naming->job && !only_job ? job : NULL,
                       .source = source,
                       .redactor = redactor,
                       .jobs = jobs,
                       .pending = pending};
    history.naming.job = only_job ? naming->job : NULL;
    g_mutex_init(&history.import.lock);
    return finish(&history.import, import_entries(&history, entries, error), error);
}

bool pt_ci_import_run(PtStore *store, PtCi *ci, const PtCiRun *run, GBytes *log, const PtImportOptions *options,
                      GError **error)
{
    PtCiImportCounts counts = {0};
    PtCiImport import = {.store = store, .ci = ci, .options = options, .counts = &counts, .log = log};
    bool unsettled = false;
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(PtCiItem));
    g_array_append_vals(items, &(PtCiItem){.run = run, .unsettled = &unsettled}, 1);
    g_mutex_init(&import.lock);
    return finish(&import, pt_ci_import_batch(&import, items, error), error);
}
