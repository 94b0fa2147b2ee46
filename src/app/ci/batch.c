#include "app/ci/batch.h"

#include "app/ci/test_results.h"
#include "base/compare.h"
#include "base/lock.h"
#include "base/parallel.h"

enum {
    MOST_FAULTS_IN_A_ROW = 16
};

bool pt_ci_import_goes_on(PtCiImport *import)
{
    PT_HOLD(&import->lock);
    return !import->halt;
}

static void leave_unsettled(PtCiImport *import, bool *unsettled, int64_t *count)
{
    PT_HOLD(&import->lock);
    *unsettled = true;
    if (count)
        ++*count;
}

void pt_ci_import_note(PtCiImport *import, GError *failure, bool *unsettled)
{
    PT_HOLD(&import->lock);
    bool gone = g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND);
    import->counts->without_log += gone;
    if (!failure || gone) {
        import->faults_in_a_row = 0;
    } else {
        *unsettled = true;
        /* One refusal halts nothing: GitLab keeps single logs from some members. */
        if (!import->halt && (++import->faults_in_a_row > MOST_FAULTS_IN_A_ROW || failure->code == PT_ERROR_BUSY)) {
            import->halt = g_steal_pointer(&failure);
        } else if (!import->halt) {
            import->counts->runs.unreadable++;
            import->options->on_unreadable(failure->message, import->options->data);
        }
    }
    g_clear_error(&failure);
}

static PtSource *open_log(const PtManifestEntry *entry, void *data)
{
    PtCiImport *import = data;
    const PtCiItem *item = (const PtCiItem *)entry;
    if (!pt_ci_import_goes_on(import)) {
        leave_unsettled(import, item->unsettled, NULL);
        return NULL;
    }
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) log = import->log ? g_bytes_ref(import->log) : pt_ci_log(import->ci, item->run, &failure);
    if (g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND) && pt_ci_log_may_come(item->run))
        leave_unsettled(import, item->unsettled, &import->counts->not_yet);
    else
        pt_ci_import_note(import, g_steal_pointer(&failure), item->unsettled);
    g_autofree char *name = g_strdup_printf("run %s of %s", entry->run, entry->job);
    return log ? pt_source_open_bytes(name, log, "log") : NULL;
}

static void warn_of_log(const char *message, void *data)
{
    const PtImportOptions *options = ((PtCiImport *)data)->options;
    options->on_unreadable(message, options->data);
}

static void describe(PtCiItem *item)
{
    const PtRunContext *context = item->run->context;
    item->entry = (PtManifestEntry){.job = context->job,
                                    .run = context->run,
                                    .branch = context->branch,
                                    .commit = context->commit,
                                    .pull_request = context->pull_request,
                                    .source_branch = context->source_branch,
                                    .url = context->url,
                                    .attempt = context->attempt,
                                    .outcome = pt_remote_run_outcome(item->run),
                                    .started_at = item->run->started_at,
                                    .ended_at = item->run->ended_at,
                                    .order = item->run->started_at};
}

static int compare_starts(const void *a, const void *b)
{
    int64_t first = ((const PtCiItem *)a)->run->started_at, second = ((const PtCiItem *)b)->run->started_at;
    return PT_COMPARE(first, second);
}

static bool import_logs(PtCiImport *import, GArray *items, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    for (guint i = 0; i < items->len; i++) {
        describe(&g_array_index(items, PtCiItem, i));
        g_ptr_array_add(entries, &g_array_index(items, PtCiItem, i).entry);
    }
    PtImportOptions options = *import->options;
    options.default_branch = g_array_index(items, PtCiItem, 0).run->context->default_branch;
    options.open_log = open_log;
    options.on_unreadable = warn_of_log;
    options.data = import;
    PtImportCounts counts, *total = &import->counts->runs;
    bool stored = pt_import_runs(import->store, entries, &options, &counts, error);
    total->imported += counts.imported;
    total->already_stored += counts.already_stored;
    total->unreadable += counts.unreadable;
    total->pruned += counts.pruned;
    total->passed += counts.passed;
    total->failed += counts.failed;
    total->bytes += counts.bytes;
    return stored;
}

typedef struct {
    PtCiImport *import;
    GArray *items;
} Batch;

static void import_reports(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    PtCiImport *import = ((Batch *)data)->import;
    const PtCiItem *item = &g_array_index(((Batch *)data)->items, PtCiItem, index);
    if (!pt_ci_import_goes_on(import)) {
        leave_unsettled(import, item->unsettled, NULL);
        return;
    }
    GError *failure = NULL;
    int64_t added = 0;
    if (!pt_remote_tests_store(import->store, import->ci, item->run, &added, &failure))
        pt_ci_import_note(import, failure, item->unsettled);
    PT_HOLD(&import->lock);
    import->counts->test_reports += added;
}

bool pt_ci_import_batch(PtCiImport *import, GArray *items, GError **error)
{
    if (!items->len)
        return true;
    g_array_sort(items, compare_starts);
    if (!import_logs(import, items, error))
        return false;
    pt_parallel_for(import->options->threads, items->len, import_reports, &(Batch){import, items});
    return true;
}
