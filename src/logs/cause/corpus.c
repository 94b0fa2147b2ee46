#include "logs/cause/corpus.h"

#include "base/compare.h"
#include "base/pattern.h"
#include "base/table/reader.h"
#include "logs/line/source.h"
#include "logs/runs/manifest.h"

#include <string.h>

#define CHECKOUT "(?:Syncing repository: |Cloning repository \\S+[/:])[\\w.-]+/([\\w.-]+?)(?:\\.git)?$"

static void free_log(void *data)
{
    PtLabelledLog *log = data;
    g_free(log->set);
    g_free(log->job);
    g_free(log->path);
    g_free(log->project);
    g_array_unref(log->causes);
    g_array_unref(log->lines);
    g_string_chunk_free(log->text);
    g_free(log);
}

bool pt_labelled_log_blames(const PtLabelledLog *log, uint64_t line)
{
    for (guint i = 0; i < log->causes->len; i++) {
        PtLineRange range = g_array_index(log->causes, PtLineRange, i);
        if (line >= range.first && line <= range.last)
            return true;
    }
    return false;
}

static int compare_ranges(const void *left, const void *right)
{
    const PtLineRange *a = left;
    const PtLineRange *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

/* Maps each log's full path to its PtLineRange values. */
static GHashTable *read_causes(const char *folder, const char *path, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, NULL, error);
    int log_column = reader ? pt_table_reader_require(reader, "path", error) : -1;
    int first_column = log_column < 0 ? -1 : pt_table_reader_require(reader, "first_line", error);
    int last_column = first_column < 0 ? -1 : pt_table_reader_require(reader, "last_line", error);
    if (last_column < 0)
        return NULL;
    g_autoptr(GHashTable) causes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    GError *failure = NULL;
    while (pt_table_reader_next(reader, &failure)) {
        double first = 0;
        double last = 0;
        if (!pt_table_reader_number(reader, first_column, &first, error) ||
            !pt_table_reader_number(reader, last_column, &last, error))
            return NULL;
        if (!(first >= 1 && last >= first && last < 0x1p53)) {
            pt_table_reader_error(reader, error, "first_line must be at least 1 and last_line at least first_line");
            return NULL;
        }
        g_autofree char *log = g_canonicalize_filename(pt_table_reader_text(reader, log_column), folder);
        if (!g_hash_table_contains(causes, log))
            g_hash_table_insert(causes, g_strdup(log), g_array_new(FALSE, FALSE, sizeof(PtLineRange)));
        PtLineRange range = {(uint64_t)first, (uint64_t)last};
        g_array_append_val((GArray *)g_hash_table_lookup(causes, log), range);
    }
    if (failure) {
        g_propagate_error(error, failure);
        return NULL;
    }
    return g_steal_pointer(&causes);
}

static void keep_lines(const PtLine *lines, size_t count, void *context)
{
    PtLabelledLog *log = context;
    for (size_t i = 0; i < count; i++) {
        PtLine line = lines[i];
        line.raw = NULL;
        line.text = line.text_length ? g_string_chunk_insert_len(log->text, line.text, line.text_length) : "";
        g_array_append_val(log->lines, line);
    }
}

/* The repository that the log checks out, else the job's name without its owner and run number. */
static char *name_project(const PtLabelledLog *log, PtPattern *checkout)
{
    for (guint i = 0; i < log->lines->len; i++) {
        const PtLine *line = &g_array_index(log->lines, PtLine, i);
        size_t length = 0;
        if (pt_pattern_find(checkout, line->text, line->text_length)) {
            const char *name = pt_pattern_group(checkout, 1, &length);
            return g_ascii_strdown(name, (gssize)length);
        }
    }
    const char *owner_end = strrchr(log->job, '@');
    const char *name = owner_end ? owner_end + 1 : log->job;
    size_t length = strlen(name);
    while (length > 1 && (g_ascii_isdigit(name[length - 1]) || name[length - 1] == '_'))
        length--;
    return g_ascii_strdown(name, (gssize)length);
}

static int compare_entries(const void *left, const void *right)
{
    const PtManifestEntry *a = *(const PtManifestEntry *const *)left;
    const PtManifestEntry *b = *(const PtManifestEntry *const *)right;
    return strcmp(a->job, b->job);
}

static bool load_set(const char *folder, const char *set, GPtrArray *logs, GError **error)
{
    g_autofree char *causes_path = g_build_filename(folder, "causes.csv", NULL);
    g_autofree char *runs_path = g_build_filename(folder, "runs.csv", NULL);
    if (!g_file_test(causes_path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GHashTable) causes = read_causes(folder, causes_path, error);
    g_autoptr(GPtrArray) runs = causes ? pt_manifest_load(runs_path, set, NULL, error) : NULL;
    if (!runs)
        return false;
    g_ptr_array_sort(runs, compare_entries);
    g_autoptr(PtPattern) checkout = pt_pattern_builtin(CHECKOUT);
    const PtLabelledLog *previous = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const PtManifestEntry *run = runs->pdata[i];
        g_autofree char *path = g_canonicalize_filename(run->path, NULL);
        GArray *ranges = run->outcome == PT_OUTCOME_PASS ? NULL : g_hash_table_lookup(causes, path);
        if (!ranges && run->outcome != PT_OUTCOME_PASS)
            continue;
        PtLabelledLog *log = g_new(PtLabelledLog, 1);
        *log = (PtLabelledLog){.set = g_strdup(set),
                               .job = g_strdup(run->job),
                               .path = g_steal_pointer(&path),
                               .passed = !ranges,
                               .causes = ranges ? g_array_ref(ranges) : g_array_new(FALSE, FALSE, sizeof(PtLineRange)),
                               .lines = g_array_new(FALSE, FALSE, sizeof(PtLine)),
                               .text = g_string_chunk_new(1 << 16)};
        g_ptr_array_add(logs, log);
        g_array_sort(log->causes, compare_ranges);
        if (!pt_log_scan(log->path, keep_lines, log, error))
            return false;
        bool same_job = previous && g_str_equal(previous->job, log->job);
        log->project = same_job ? g_strdup(previous->project) : name_project(log, checkout);
        previous = log;
    }
    return true;
}

static void number_projects(GPtrArray *logs)
{
    g_autoptr(GHashTable) order = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < logs->len; i++) {
        PtLabelledLog *log = logs->pdata[i];
        if (!g_hash_table_contains(order, log->project))
            g_hash_table_insert(order, log->project, GUINT_TO_POINTER(g_hash_table_size(order)));
        log->order = GPOINTER_TO_UINT(g_hash_table_lookup(order, log->project));
    }
}

GPtrArray *pt_cause_corpus_load(const char *folder, GError **error)
{
    g_autofree char *data = g_canonicalize_filename(folder, NULL);
    g_autofree char *root = g_build_filename(data, "logs", NULL);
    g_autoptr(GDir) listing = g_dir_open(root, 0, NULL);
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(sets, g_strdup(name));
    g_ptr_array_sort(sets, pt_compare_texts);

    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(free_log);
    for (guint i = 0; i < sets->len; i++) {
        g_autofree char *set_folder = g_build_filename(root, sets->pdata[i], NULL);
        if (!load_set(set_folder, sets->pdata[i], logs, error))
            return NULL;
    }
    if (!logs->len) {
        pt_error_set(error, PT_ERROR_INPUT, "%s holds no logs/SET/ with a runs.csv and a causes.csv", folder);
        return NULL;
    }
    number_projects(logs);
    return g_steal_pointer(&logs);
}
