#include "suites/replay/corpus.h"

#include "base/compare.h"
#include "suites/reports/history_table.h"

typedef struct {
    const PtCorpusOptions *options;
    PtSuiteMemory *memory;
    PtSlate *slate;
} Pass;

static bool take_build(PtBuild *build, void *data, G_GNUC_UNUSED GError **error)
{
    const Pass *pass = data;
    pt_slate_fill(pass->slate, pass->memory, build);
    if (pass->options->visit)
        pass->options->visit(build, pass->slate, pass->memory, pass->options->data);
    pt_slate_learn(pass->slate, pass->memory, build);
    pt_build_free(build);
    return true;
}

static char *changes_beside(const char *path)
{
    if (!g_str_has_suffix(path, ".csv"))
        return NULL;
    g_autofree char *beside = g_strdup_printf("%.*schanges.csv", (int)(strlen(path) - strlen("csv")), path);
    return g_file_test(beside, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&beside) : NULL;
}

PtSuiteMemory *pt_corpus_learn(const char *path, const PtCorpusOptions *options, GError **error)
{
    g_autofree char *changes = options->changes ? g_strdup(options->changes) : changes_beside(path);
    g_autoptr(PtSuiteMemory) memory = pt_suite_memory_new();
    g_autoptr(PtSlate) slate = pt_slate_new();
    Pass pass = {options, memory, slate};
    PtHistoryTableOptions reading = {.changes = changes, .table = options->table};
    return pt_history_table_read(path, &reading, take_build, &pass, error) ? g_steal_pointer(&memory) : NULL;
}

static bool remove_project(GPtrArray *paths, const char *project)
{
    g_autofree char *ending = g_strdup_printf("/%s.csv", project);
    for (guint i = 0; i < paths->len; i++)
        if (g_str_has_suffix(paths->pdata[i], ending)) {
            g_ptr_array_remove_index(paths, i);
            return true;
        }
    return false;
}

GPtrArray *pt_corpus_list(const char *data, const char *const *without, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (int small = 0; small <= 1; small++) {
        g_autofree char *folder = g_build_filename(data, "tests", "history", small ? "small" : NULL, NULL);
        g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));)
            if (g_str_has_suffix(name, ".csv") && !g_str_has_suffix(name, ".changes.csv"))
                g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, pt_compare_texts);
    for (; paths->len && *without; without++)
        if (!remove_project(paths, *without)) {
            pt_error_set(error, PT_ERROR_NOT_FOUND, "%s/tests/history holds no %s.csv to leave out", data, *without);
            return NULL;
        }
    if (paths->len == 0) {
        pt_error_set(error, PT_ERROR_NOT_FOUND, "%s/tests/history holds no history table to learn from", data);
        return NULL;
    }
    return g_steal_pointer(&paths);
}
