/* Reports are parsed in parallel, a batch at a time, while the batch before is stored. A large one is stored as one
 * part of its build. Small ones share a part, since packing each costs more than parsing it, and leave empty parts that
 * name them. */
#include "suites/reports/import.h"

#include "base/file.h"
#include "base/parallel.h"
#include "base/source.h"
#include "suites/history/builds.h"
#include "suites/history/history.h"
#include "suites/reports/history_table.h"

#include <glib/gstdio.h>

#define BATCH_FILES 400 /* few enough that the next batch reuses their memory */
#define BATCH_BYTES ((int64_t)128 << 20)
#define SHARED_PART_TESTS 2000
#define SHARED_PART_FILES 100

typedef struct {
    char *path;
    int64_t size;
    size_t argument;
    bool is_named; /* by the user; other files in a folder need not be reports */
    bool is_piped;
    GBytes *bytes; /* of a pipe, which cannot be read again should it turn out to be a table */
    PtReport *report;
    GError *error;
} File;

typedef struct {
    File *files;
    size_t count;
} Batch;

typedef struct {
    PtStore *store;
    const PtTestImportOptions *options;
    PtTestImportCounts *counts;
    Batch parsing, storing;
    GPtrArray *redactors; /* one per worker */
    unsigned storer;      /* the worker that stores */
    PtBuild *build;       /* describes the build that reports are added to */
    GPtrArray *waiting;   /* the digests of the reports whose tests it holds, not yet stored */
    size_t build_argument;
    bool is_named_build, has_parts;
    GHashTable *lineages; /* that gained results */
    bool table_added;
    GError *store_error; /* within a table */
    GError *failure;
} Import;

static void clear_file(void *data)
{
    File *file = data;
    g_clear_pointer(&file->path, g_free);
    g_clear_pointer(&file->bytes, g_bytes_unref);
    g_clear_pointer(&file->report, pt_report_free);
    g_clear_error(&file->error);
}

/* Hidden entries and links to folders are left out. */
static void list_files(GArray *files, const char *path, size_t argument, bool is_named)
{
    GStatBuf status = {0};
    bool exists = !g_str_equal(path, "-") && g_stat(path, &status) == 0;
    File file = {.size = status.st_size, .argument = argument, .is_named = is_named};
    file.is_piped = !S_ISREG(status.st_mode);
    bool is_folder = exists && S_ISDIR(status.st_mode);
    if (is_folder ? !is_named && g_file_test(path, G_FILE_TEST_IS_SYMLINK) : file.is_piped && !is_named)
        return;
    g_autoptr(GPtrArray) names = is_folder ? pt_folder_list(path, &file.error) : NULL;
    if (!names) {
        file.path = g_strdup(path);
        g_array_append_val(files, file);
        return;
    }
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (*name != '.')
            list_files(files, entry, argument, false);
    }
}

static GBytes *read_pipe(const char *path, GError **error)
{
    g_autoptr(PtSource) source = pt_source_open(path, "report", error);
    g_autoptr(GByteArray) all = g_byte_array_new();
    const char *bytes;
    for (size_t size; source && pt_source_read(source, &bytes, &size, error);) {
        if (!size)
            return g_byte_array_free_to_bytes(g_steal_pointer(&all));
        if (all->len + size > PT_MAX_PIPED_BYTES) {
            pt_error_set(error, PT_ERROR_LIMIT, "%s: a pipe may carry at most 1 GB; save it to a file", path);
            break;
        }
        g_byte_array_append(all, (const guint8 *)bytes, (guint)size);
    }
    return NULL;
}

static PtRedactor *redactor_of(Import *import, unsigned worker)
{
    if (!import->redactors->pdata[worker])
        import->redactors->pdata[worker] = pt_redactor_new_from_environment();
    return import->redactors->pdata[worker];
}

static void parse_file(Import *import, File *file, unsigned worker)
{
    PtReportOptions options = {redactor_of(import, worker), import->options->top, import->options->drops_messages};
    if (file->error)
        return;
    if (!file->is_piped)
        file->report = pt_report_load(file->path, &options, &file->error);
    else if ((file->bytes = read_pipe(file->path, &file->error)))
        file->report = pt_report_load_bytes(file->path, file->bytes, &options, &file->error);
}

static void note_added(Import *import, const PtBuild *build)
{
    g_hash_table_add(import->lineages, g_strdup(build->lineage));
}

static bool store_table_build(PtBuild *owned, void *data, GError **error)
{
    g_autoptr(PtBuild) build = owned;
    Import *import = data;
    const PtRunContext *context = import->options->context;
    if (!pt_branch_is_default(build->branch, context->default_branch))
        build->lineage = build->branch;
    for (guint i = 0; i < build->tests->len; i++)
        pt_test_counts_add(&import->counts->results, pt_build_test(build, i)->outcome, 1);
    bool added;
    if (!pt_builds_add(import->store, context->project, build, NULL, &added, &import->store_error))
        return pt_fail(error, PT_ERROR_SYSTEM, "the store failed");
    if (added)
        note_added(import, build);
    import->table_added |= added;
    import->counts->builds += added;
    return true;
}

/* Leaves `file->error` set if it is no history table, or a bad one. */
static void store_table(Import *import, File *file)
{
    const PtTestImportOptions *options = import->options;
    PtHistoryTableOptions table = {options->changes_table, options->table, redactor_of(import, import->storer),
                                   file->bytes};
    g_autoptr(GError) failure = NULL;
    import->table_added = false;
    if (pt_history_table_read(file->path, &table, store_table_build, import, &failure)) {
        g_clear_error(&file->error);
        import->counts->files++;
        import->counts->already_stored += !import->table_added;
    } else if (!g_str_has_suffix(file->path, ".xml") && !g_str_has_suffix(file->path, ".json") &&
               (file->size || file->is_piped)) {
        g_clear_error(&file->error);
        pt_error_set(&file->error, PT_ERROR_INPUT, "%s (read as a history table, since it is no test report)",
                     failure->message);
    }
}

static bool store_part(Import *import, GArray *tests, const char *digest, GError **error)
{
    PtBuild part = *import->build;
    part.tests = tests;
    if (!pt_builds_add(import->store, import->options->context->project, &part, digest, NULL, error))
        return false;
    note_added(import, &part);
    g_ptr_array_set_size(part.changes, 0); /* one part carries them */
    import->counts->builds += !import->has_parts;
    import->has_parts = true;
    return true;
}

static bool store_waiting(Import *import, GError **error)
{
    GPtrArray *digests = import->waiting;
    if (!digests->len)
        return true;
    bool is_shared = digests->len > 1;
    bool stored = store_part(import, import->build->tests, is_shared ? NULL : digests->pdata[0], error) &&
                  (!is_shared || pt_builds_name_parts(import->store, import->options->context->project, import->build,
                                                      digests, error));
    g_array_set_size(import->build->tests, 0);
    g_ptr_array_set_size(digests, 0);
    return stored;
}

static void begin_build(Import *import, const File *file)
{
    const PtTestImportOptions *options = import->options;
    pt_build_free(import->build);
    PtBuild *build = import->build = options->separate ? pt_build_new() : pt_build_new_in_context(options->context);
    if (options->separate)
        build->started_at = file->report->build->started_at ? file->report->build->started_at : g_get_real_time();
    import->build_argument = file->argument;
    import->is_named_build = build->id != NULL;
    import->has_parts = false;
    g_autoptr(GPtrArray) changes = options->separate ? NULL : options->find_changes(import->store, options->data);
    for (guint i = 0; changes && i < changes->len; i++) {
        g_autofree char *path = pt_redact(redactor_of(import, import->storer), changes->pdata[i], -1);
        pt_build_add_change(build, path);
    }
    import->counts->changed_files = build->changes->len;
}

/* A build without a name takes that of its first new report, and any stored copy of a report counts as the same. */
static bool add_part(Import *import, const PtReport *report, GError **error)
{
    const char *project = import->options->context->project;
    PtBuild *build = import->build;
    bool is_stored = g_ptr_array_find_with_equal_func(import->waiting, report->digest, g_str_equal, NULL);
    const char *id = import->is_named_build ? build->id : NULL;
    if (!is_stored && !pt_builds_has_part(import->store, project, id, report->digest, &is_stored, error))
        return false;
    import->counts->already_stored += is_stored;
    if (is_stored)
        return true;
    if (!build->id)
        build->id = pt_build_keep(build, report->digest);
    GArray *tests = report->build->tests;
    if (tests->len >= SHARED_PART_TESTS)
        return store_part(import, tests, report->digest, error);
    g_array_append_vals(build->tests, tests->data, tests->len);
    g_ptr_array_add(import->waiting, report->digest);
    return (build->tests->len < SHARED_PART_TESTS && import->waiting->len < SHARED_PART_FILES) ||
           store_waiting(import, error);
}

static bool store_report(Import *import, const File *file, GError **error)
{
    const PtReport *report = file->report;
    for (guint i = 0; i < report->warnings->len; i++)
        import->options->warn(report->warnings->pdata[i], import->options->data);
    PtTestCounts *sum = &import->counts->results;
    *sum = (PtTestCounts){sum->tests + report->counts.tests, sum->failed + report->counts.failed,
                          sum->flaky + report->counts.flaky, sum->skipped + report->counts.skipped};
    import->counts->files++;
    if (!report->build->tests->len)
        return true;
    if (!import->build || (import->options->separate && import->build_argument != file->argument)) {
        if (!store_waiting(import, error))
            return false;
        begin_build(import, file);
    }
    return add_part(import, report, error);
}

static bool store_file(Import *import, File *file, GError **error)
{
    if (file->report)
        return store_report(import, file, error);
    if (g_error_matches(file->error, PT_ERROR, PT_ERROR_NOT_FOUND)) {
        if (!file->is_named)
            return true;
        store_table(import, file);
    }
    if (import->store_error) {
        g_propagate_error(error, g_steal_pointer(&import->store_error));
        return false;
    }
    if (file->error) {
        import->counts->unreadable++;
        import->options->warn(file->error->message, import->options->data);
    }
    return true;
}

static bool store_batch(Import *import, Batch batch, GError **error)
{
    g_autoptr(PtTransaction) transaction = pt_store_begin(import->store, error);
    bool stored = transaction != NULL;
    for (size_t i = 0; stored && i < batch.count; i++)
        stored = store_file(import, &batch.files[i], error);
    stored = stored && store_waiting(import, error) && pt_transaction_commit(transaction, error);
    for (size_t i = 0; i < batch.count; i++)
        clear_file(&batch.files[i]);
    return stored;
}

static void store_or_parse(size_t task, unsigned worker, void *data)
{
    Import *import = data;
    if (task > 0) {
        parse_file(import, &import->parsing.files[task - 1], worker);
    } else if (import->storing.count) {
        import->storer = worker;
        store_batch(import, import->storing, &import->failure);
    }
}

static Batch first_batch(File *files, size_t left)
{
    Batch batch = {files, 0};
    for (int64_t bytes = 0; batch.count < MIN(left, BATCH_FILES) && bytes < BATCH_BYTES; batch.count++)
        bytes += files[batch.count].size;
    return batch;
}

static bool import_files(Import *import, GArray *files, GError **error)
{
    g_autoptr(PtPool) pool = pt_pool_new(files->len > 1 ? import->redactors->len : 1);
    for (size_t parsed = 0; !import->failure && (parsed < files->len || import->storing.count);) {
        import->parsing = first_batch(&g_array_index(files, File, parsed), files->len - parsed);
        pt_pool_run(pool, 1 + import->parsing.count, store_or_parse, import);
        import->storing = import->parsing;
        parsed += import->parsing.count;
    }
    if (import->failure)
        g_propagate_error(error, import->failure);
    return !import->failure;
}

bool pt_import_tests(PtStore *store, const char *const *paths, const PtTestImportOptions *options,
                     PtTestImportCounts *counts, GError **error)
{
    *counts = (PtTestImportCounts){0};
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(File));
    g_array_set_clear_func(files, clear_file);
    for (size_t i = 0; paths[i]; i++)
        list_files(files, paths[i], i, true);
    g_autoptr(GPtrArray) redactors = g_ptr_array_new_with_free_func((GDestroyNotify)pt_redactor_free);
    g_ptr_array_set_size(redactors, (int)pt_thread_count(options->threads));
    g_autoptr(GHashTable) lineages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    Import import = {store, options, counts, .redactors = redactors, .waiting = waiting, .lineages = lineages};
    bool stored = import_files(&import, files, error);
    pt_build_free(import.build);

    g_autoptr(GList) taught = g_list_sort(g_hash_table_get_keys(lineages), (GCompareFunc)g_strcmp0);
    for (GList *lineage = taught; stored && lineage; lineage = lineage->next)
        stored = pt_suite_history_learn(store, options->context->project, lineage->data, error);
    int64_t removed;
    return stored && pt_builds_prune(store, options->context->project, &options->retention, false, &removed, error);
}
