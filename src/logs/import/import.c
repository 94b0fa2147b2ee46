/* Threads take runs in order, so the run whose turn it is in a job is always being worked on. */
#include "logs/import/import.h"

#include "base/lock.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "logs/import/one_run.h"
#include "logs/runs/aliases.h"
#include "logs/runs/history.h"

#include <stdatomic.h>

enum {
    JOBS_AT_ONCE = 16 /* each holds a memory while it lasts */
};

typedef struct {
    PtImportJob *job;
    GPtrArray *entries;
} Group;

typedef struct {
    PtImporter importer;
    GArray *groups;
    GArray *tasks;
    atomic_size_t next_task;
    atomic_bool failed;
    PtProgress *progress;
    GMutex lock; /* guards the rest */
    PtImportCounts *counts;
    GError *error;
} Import;

static void clear_group(void *data)
{
    Group *group = data;
    pt_import_job_free(group->job);
    g_ptr_array_unref(group->entries);
}

static void clear_task(void *data)
{
    PtImportTask *task = data;
    g_free(task->branch);
    g_free(task->lineage);
}

static bool follow_aliases(PtStore *store, const char *project, const GPtrArray *entries, GError **error)
{
    for (guint i = 0; i < entries->len; i++) {
        PtManifestEntry *entry = entries->pdata[i];
        char *job = pt_alias_resolve(store, project, entry->job, error);
        if (!job)
            return false;
        g_free(entry->job);
        entry->job = job;
    }
    return true;
}

static bool group_by_job(Import *import, const GPtrArray *entries, GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        PtManifestEntry *entry = entries->pdata[i];
        if (!g_hash_table_contains(by_name, entry->job)) {
            Group group = {
                .job = pt_import_job_new(import->importer.store, import->importer.options->project, entry->job, error)};
            if (!group.job)
                return false;
            group.entries = g_ptr_array_new();
            g_array_append_val(import->groups, group);
            g_hash_table_insert(by_name, entry->job, group.entries);
        }
        g_ptr_array_add(g_hash_table_lookup(by_name, entry->job), entry);
    }
    return true;
}

/* The store orders runs by their start, so runs with no time, or with the same one, are set a microsecond apart. */
static void add_task(Import *import, const Group *group, guint index, int64_t *previous_start)
{
    const PtManifestEntry *entry = group->entries->pdata[index];
    int64_t start = entry->order ? entry->order : g_get_real_time() - group->entries->len;
    PtImportTask task = {
        .entry = entry,
        .job = group->job,
        .started_at = index ? MAX(start, *previous_start + 1) : start,
        .branch = entry->pull_request ? pt_pull_request_branch(entry->pull_request) : g_strdup(entry->branch),
    };
    PtRunContext context = {.branch = task.branch, .default_branch = (char *)import->importer.options->default_branch};
    task.lineage = g_strdup(pt_context_lineage(&context));
    task.turn = pt_import_job_expect(group->job, task.lineage);
    *previous_start = task.started_at;
    g_array_append_val(import->tasks, task);
}

/* Several jobs take turns, so that threads seldom wait for each other. */
static void plan_tasks(Import *import)
{
    for (guint first = 0; first < import->groups->len; first += JOBS_AT_ONCE) {
        int64_t previous_starts[JOBS_AT_ONCE] = {0};
        for (guint index = 0, added = 1; added; index++) {
            added = 0;
            for (guint i = first; i < MIN(first + JOBS_AT_ONCE, import->groups->len); i++) {
                const Group *group = &g_array_index(import->groups, Group, i);
                if (index < group->entries->len) {
                    add_task(import, group, index, &previous_starts[i - first]);
                    added++;
                }
            }
        }
    }
}

static void count_result(Import *import, PtImportResult result, PtOutcome outcome, int64_t bytes, GError **error)
{
    const PtImportOptions *options = import->importer.options;
    PT_HOLD(&import->lock);
    if (result == PT_IMPORT_STORED) {
        import->counts->imported++;
        import->counts->passed += outcome == PT_OUTCOME_PASS;
        import->counts->failed += outcome == PT_OUTCOME_FAIL;
        import->counts->bytes += bytes;
    }
    import->counts->already_stored += result == PT_IMPORT_ALREADY_STORED;
    import->counts->unreadable += result == PT_IMPORT_UNREADABLE;
    if (result == PT_IMPORT_UNREADABLE && options->on_unreadable)
        options->on_unreadable((*error)->message, options->data);
    if (result == PT_IMPORT_FAILED && !import->failed) {
        import->failed = true;
        import->error = g_steal_pointer(error);
    }
}

static void work(G_GNUC_UNUSED size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    Import *import = data;
    for (size_t next; !import->failed && (next = import->next_task++) < import->tasks->len;) {
        g_autoptr(GError) error = NULL;
        int64_t bytes = 0;
        const PtImportTask *task = &g_array_index(import->tasks, PtImportTask, next);
        PtImportResult result = pt_import_one_run(&import->importer, task, &bytes, &error);
        count_result(import, result, task->entry->outcome, bytes, &error);
        pt_progress_add(import->progress, 1);
    }
}

static bool run_tasks(Import *import, GError **error)
{
    g_autoptr(PtProgress) progress = pt_progress_new("Importing logs", import->tasks->len);
    import->progress = progress;
    g_mutex_init(&import->lock);
    unsigned threads = pt_thread_count(import->importer.options->threads);
    pt_parallel_for(threads, threads, work, import);
    g_mutex_clear(&import->lock);
    if (import->error)
        g_propagate_error(error, import->error);
    return !import->failed;
}

bool pt_import_runs(PtStore *store, const GPtrArray *entries, const PtImportOptions *options, PtImportCounts *counts,
                    GError **error)
{
    *counts = (PtImportCounts){0};
    g_autoptr(PtLiveModel) live_model = pt_live_model_load(options->models, error);
    g_autoptr(PtCauseModel) cause_model = live_model ? pt_cause_model_load(options->models, error) : NULL;
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(PtImportTask));
    g_array_set_clear_func(groups, clear_group);
    g_array_set_clear_func(tasks, clear_task);
    Import import = {
        .importer = {store, options, live_model, cause_model}, .groups = groups, .tasks = tasks, .counts = counts};
    if (!cause_model || (!options->open_log && !follow_aliases(store, options->project, entries, error)) ||
        !group_by_job(&import, entries, error))
        return false;
    counts->jobs = groups->len;
    plan_tasks(&import);
    if (!run_tasks(&import, error))
        return false;

    for (guint i = 0; i < groups->len; i++)
        if (!pt_import_job_save(g_array_index(groups, Group, i).job, error))
            return false;
    return pt_runs_prune(store, options->project, options->recording.retention, false, &counts->pruned, error) &&
           (!counts->pruned || pt_store_shrink(store, error));
}
