#include "logs/runs/manifest.h"

#include "base/compare.h"
#include "base/context.h"
#include "base/file.h"
#include "base/numbers.h"
#include "base/unicode.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

typedef struct {
    int job, run, outcome, path, started_at, ended_at, duration, branch, commit, pull_request, url, attempt;
} Columns;

static void free_entry(void *data)
{
    PtManifestEntry *entry = data;
    g_free(entry->job);
    g_free(entry->run);
    g_free(entry->path);
    g_free(entry->branch);
    g_free(entry->commit);
    g_free(entry->pull_request);
    g_free(entry->url);
    g_free(entry);
}

static PtManifestEntry *add_entry(GPtrArray *entries)
{
    PtManifestEntry *entry = g_new0(PtManifestEntry, 1);
    entry->attempt = 1;
    entry->position = entries->len;
    g_ptr_array_add(entries, entry);
    return entry;
}

static int compare_times(const void *left, const void *right)
{
    const PtManifestEntry *a = *(PtManifestEntry *const *)left, *b = *(PtManifestEntry *const *)right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    return PT_COMPARE(a->position, b->position);
}

/* A run with no time follows the row before it in its job, or precedes the job's first that has one. */
static void sort_by_time(GPtrArray *entries)
{
    g_autoptr(GHashTable) neighbours = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = entries->len; i-- > 0;) {
        PtManifestEntry *entry = entries->pdata[i];
        if (entry->started_at)
            g_hash_table_insert(neighbours, entry->job, entry);
    }
    for (guint i = 0; i < entries->len; i++) {
        PtManifestEntry *entry = entries->pdata[i];
        if (entry->started_at)
            g_hash_table_insert(neighbours, entry->job, entry);
        const PtManifestEntry *dated = g_hash_table_lookup(neighbours, entry->job);
        entry->order = dated ? dated->started_at : 0;
    }
    g_ptr_array_sort(entries, compare_times);
}

static bool find_columns(const PtTableReader *reader, bool needs_job, Columns *columns, GError **error)
{
    static const char job_names[] = "job|job_name";
    *columns = (Columns){
        .job = pt_table_reader_find(reader, job_names),
        .run = pt_table_reader_find(reader, "run|run_id|build|build_id|build_number|id"),
        .started_at =
            pt_table_reader_find(reader, "started_at|started|start|start_time|created_at|date|time|timestamp"),
        .ended_at = pt_table_reader_find(reader, "ended_at|finished_at|completed_at|end|end_time"),
        .duration = pt_table_reader_find(reader, "duration|duration_s"),
        .branch = pt_table_reader_find(reader, "branch|head_branch"),
        .commit = pt_table_reader_find(reader, "commit|sha|head_sha"),
        .pull_request = pt_table_reader_find(reader, "pull_request|merge_request"),
        .url = pt_table_reader_find(reader, "url|html_url|web_url"),
        .attempt = pt_table_reader_find(reader, "attempt|run_attempt"),
    };
    return (columns->path = pt_table_reader_require(reader, "path|log|log_path|log_file|file", error)) >= 0 &&
           (columns->outcome = pt_table_reader_require(reader, "outcome|conclusion|result|status", error)) >= 0 &&
           (!needs_job || pt_table_reader_require(reader, job_names, error) >= 0);
}

static char *copy_cell(const PtTableReader *reader, int column)
{
    const char *text = pt_table_reader_optional(reader, column);
    return *text ? g_strdup(text) : NULL;
}

static bool read_number_name(PtTableReader *reader, int column, char **name, GError **error)
{
    PtCell cell;
    if (!pt_table_reader_identifier(reader, column, &cell, error))
        return false;
    *name = cell.length ? g_strdup(cell.text) : NULL;
    return true;
}

static int64_t microseconds(double seconds)
{
    return fabs(seconds) < 1e12 ? llround(seconds * G_USEC_PER_SEC) : 0;
}

static bool read_numbers(PtTableReader *reader, const Columns *columns, PtManifestEntry *entry, GError **error)
{
    double started = NAN, ended = NAN, duration = NAN, attempt = NAN;
    if (!pt_table_reader_date(reader, columns->started_at, &started, error) ||
        !pt_table_reader_date(reader, columns->ended_at, &ended, error) ||
        !pt_table_reader_duration(reader, columns->duration, &duration, error) ||
        !pt_table_reader_number(reader, columns->attempt, &attempt, error))
        return false;
    if (!isnan(attempt)) {
        if (attempt < 1 || attempt > G_MAXINT || attempt != floor(attempt))
            return pt_table_reader_fail(reader, error,
                                        "the attempt must be a whole number from 1; mend it, or leave it empty");
        entry->attempt = (int)attempt;
    }
    entry->started_at = microseconds(isnan(started) ? ended - (isnan(duration) ? 0 : duration) : started);
    entry->ended_at = microseconds(isnan(ended) ? started + duration : ended);
    return true;
}

static char *resolve_path(const char *folder, const char *given)
{
    char *path = g_path_is_absolute(given) ? g_strdup(given) : g_build_filename(folder, given, NULL);
    if (strchr(given, '\\') && !g_file_test(path, G_FILE_TEST_EXISTS))
        g_strdelimit(path + strlen(path) - strlen(given), "\\", '/'); /* written on Windows */
    return path;
}

static bool read_entry(PtTableReader *reader, const Columns *columns, const char *folder, const char *job,
                       PtManifestEntry *entry, GError **error)
{
    const char *path = pt_table_reader_text(reader, columns->path);
    const char *outcome = pt_table_reader_optional(reader, columns->outcome);
    if (!*path)
        return pt_table_reader_fail(reader, error, "the row names no log file; fill it in, or pass --skip-bad-rows");
    if (!pt_outcome_parse(outcome, &entry->outcome))
        return pt_table_reader_fail(
            reader, error, "the outcome \"%s\" is none of pass, fail, cancelled and unknown; write one of them",
            outcome);
    const char *own_job = pt_table_reader_text(reader, columns->job);
    entry->job = g_strdup(*own_job ? own_job : job);
    pt_unicode_compose(&entry->job);
    if (!entry->job)
        return pt_table_reader_fail(reader, error, "the row names no job; fill it in, or give --job");

    if (!read_number_name(reader, columns->run, &entry->run, error) ||
        !read_number_name(reader, columns->pull_request, &entry->pull_request, error))
        return false;
    if (entry->pull_request && (!strcmp(entry->pull_request, "0") || !g_ascii_strcasecmp(entry->pull_request, "false")))
        g_clear_pointer(&entry->pull_request, g_free);
    entry->unnamed = !entry->run;
    if (entry->unnamed)
        entry->run = g_strdup(path);
    entry->path = resolve_path(folder, path);
    entry->branch = copy_cell(reader, columns->branch);
    entry->commit = copy_cell(reader, columns->commit);
    entry->url = copy_cell(reader, columns->url);
    return read_numbers(reader, columns, entry, error);
}

/* Drops the last entry if it repeats an earlier one, and refuses it if it contradicts one. */
static bool settle_repeat(const PtTableReader *reader, GPtrArray *entries, GHashTable *seen, GError **error)
{
    PtManifestEntry *entry = entries->pdata[entries->len - 1];
    g_autofree char *key = g_strdup_printf("%zu:%s%s:%d", strlen(entry->job), entry->job, entry->run, entry->attempt);
    const PtManifestEntry *earlier = g_hash_table_lookup(seen, key);
    if (!earlier) {
        g_hash_table_insert(seen, g_steal_pointer(&key), entry);
        return true;
    }
    if (earlier->outcome != entry->outcome || strcmp(earlier->path, entry->path) != 0)
        return pt_table_reader_fail(reader, error,
                                    "run \"%s\" of job \"%s\" is listed before with another log or outcome; "
                                    "give reruns an attempt column",
                                    entry->run, entry->job);
    g_ptr_array_remove_index(entries, entries->len - 1);
    return true;
}

static void redact_names(GPtrArray *entries)
{
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    for (guint i = 0; i < entries->len; i++) {
        PtManifestEntry *entry = entries->pdata[i];
        char **names[] = {&entry->job, &entry->run, &entry->commit, &entry->url, &entry->pull_request};
        for (size_t name = 0; name < G_N_ELEMENTS(names); name++)
            pt_redact_owned(redactor, names[name]);
        if (!pt_branch_is_default(entry->branch, NULL))
            pt_redact_owned(redactor, &entry->branch);
    }
}

GPtrArray *pt_manifest_load(const char *path, const char *job, const PtTableOptions *options, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, options, error);
    Columns columns;
    if (!reader || !find_columns(reader, !job, &columns, error))
        return NULL;

    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GError *failure = NULL;
    while (!failure && pt_table_reader_next(reader, &failure)) {
        if (read_entry(reader, &columns, folder, job, add_entry(entries), &failure) &&
            settle_repeat(reader, entries, seen, &failure))
            continue;
        if (options && options->on_bad_row) {
            options->on_bad_row(failure->message, options->on_bad_row_data);
            g_ptr_array_remove_index(entries, entries->len - 1);
            g_clear_error(&failure);
        }
    }
    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    sort_by_time(entries);
    redact_names(entries);
    return g_steal_pointer(&entries);
}

typedef struct {
    GPtrArray *entries;
    const char *job;
    PtOutcome outcome;
} Walk;

/* Hidden files and links to folders are left out. */
static bool add_folder(const Walk *walk, const char *top, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *folder = g_build_filename(top, folders->pdata[i], NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        if (!listing)
            return pt_fail_errno(error, "cannot list the folder %s", folder);
        for (const char *name; (name = g_dir_read_name(listing));) {
            g_autofree char *below = g_build_filename(folders->pdata[i], name, NULL);
            g_autofree char *path = g_build_filename(folder, name, NULL);
            GStatBuf status;
            if (name[0] == '.')
                continue;
            if (g_stat(path, &status) != 0)
                return pt_fail_errno(error, "%s", path);
            if (S_ISDIR(status.st_mode) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(folders, g_steal_pointer(&below));
            if (!S_ISREG(status.st_mode))
                continue;
            PtManifestEntry *entry = add_entry(walk->entries);
            entry->job = g_strdup(walk->job);
            entry->run = g_utf8_make_valid(below, -1);
            entry->unnamed = true;
            entry->path = g_steal_pointer(&path);
            entry->outcome = walk->outcome;
            entry->started_at = entry->order = pt_file_time(&status);
        }
    }
    return true;
}

/* Files of one time, as from an archive, go by name, with 9.log before 10.log. */
static int compare_files(const void *left, const void *right)
{
    const PtManifestEntry *a = *(PtManifestEntry *const *)left, *b = *(PtManifestEntry *const *)right;
    if (a->order != b->order)
        return a->order < b->order ? -1 : 1;
    int by_name = strverscmp(a->run, b->run);
    return by_name ? by_name : strcmp(a->path, b->path);
}

GPtrArray *pt_manifest_from_folders(const char *const *passing, const char *const *failing, const char *job,
                                    GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    for (; passing && *passing; passing++)
        if (!add_folder(&(Walk){entries, job, PT_OUTCOME_PASS}, *passing, error))
            return NULL;
    for (; failing && *failing; failing++)
        if (!add_folder(&(Walk){entries, job, PT_OUTCOME_FAIL}, *failing, error))
            return NULL;
    g_ptr_array_sort(entries, compare_files);
    for (guint i = 0; i < entries->len; i++)
        ((PtManifestEntry *)entries->pdata[i])->position = i;
    redact_names(entries);
    return g_steal_pointer(&entries);
}
