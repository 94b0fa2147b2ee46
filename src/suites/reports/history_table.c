/* A table may list its rows in any order, so all are read before the first build is given. A row takes 12 bytes. */
#include "suites/reports/history_table.h"

#include "base/compare.h"
#include "base/table/interner.h"
#include "suites/names.h"
#include "suites/reports/outcome.h"
#include "suites/reports/stored_text.h"

#include <math.h>

#define BUILD_COLUMN "build|build_id|build_number|run|run_id|cycle|pipeline|pipeline_id|commit|sha"

typedef struct {
    uint32_t test;
    float seconds;
    uint32_t outcome : 2, job : 30;
} Row;

typedef struct {
    const char *id, *branch, *commit; /* in History's `words` */
    double started_at;
    GArray *rows;
    GPtrArray *changes;
} Group;

typedef struct {
    const char *name, *file;
    uint32_t last_build, place, job; /* where it last stood; builds count from 1 */
} Test;

typedef struct {
    int build, test, class_name, outcome, failed, seconds, milliseconds, started_at, file, branch, commit, job;
} Columns;

typedef struct {
    const PtHistoryTableOptions *options;
    PtInterner builds, names, words;
    GArray *groups, *tests;
    GString *scratch;
} History;

static void history_clear(History *history)
{
    for (guint i = 0; i < history->groups->len; i++) {
        Group *group = &g_array_index(history->groups, Group, i);
        g_clear_pointer(&group->rows, g_array_unref);
        g_ptr_array_unref(group->changes);
    }
    g_array_unref(history->groups);
    g_array_unref(history->tests);
    g_string_free(history->scratch, TRUE);
    pt_interner_clear(&history->builds);
    pt_interner_clear(&history->names);
    pt_interner_clear(&history->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)

static const char *keep(History *history, const char *text)
{
    if (!*text)
        return NULL;
    g_autofree char *stored = pt_test_name_to_store(history->options->redactor, text);
    uint32_t code = pt_interner_add(&history->words, stored, strlen(stored));
    return history->words.values[code];
}

static bool find_columns(PtTableReader *reader, Columns *columns, GError **error)
{
    *columns = (Columns){
        .class_name = pt_table_reader_find(reader, "classname|class"),
        .failed = pt_table_reader_find(reader, "failed|is_failed"),
        .seconds = pt_table_reader_find(reader, "duration_s|duration|seconds|duration_seconds|elapsed|time"),
        .milliseconds = pt_table_reader_find(reader, "duration_ms|milliseconds"),
        .started_at = pt_table_reader_find(reader, "started_at|started|start|timestamp|date|created_at"),
        .file = pt_table_reader_find(reader, "file|path|test_file"),
        .branch = pt_table_reader_find(reader, "branch"),
        .commit = pt_table_reader_find(reader, "commit|sha"),
        .job = pt_table_reader_find(reader, "job|leg"),
    };
    static const char outcome[] = "outcome|result|status|verdict";
    return (columns->build = pt_table_reader_require(reader, BUILD_COLUMN, error)) >= 0 &&
           (columns->test = pt_table_reader_require(reader, "test|test_name|test_id|testcase|name", error)) >= 0 &&
           ((columns->outcome = pt_table_reader_find(reader, outcome)) >= 0 || columns->failed >= 0 ||
            pt_table_reader_require(reader, outcome, error) >= 0);
}

static bool read_outcome(PtTableReader *reader, const Columns *columns, PtRan *outcome, GError **error)
{
    if (columns->outcome < 0) {
        double failed;
        if (!pt_table_reader_boolean(reader, columns->failed, &failed, error))
            return false;
        *outcome = isnan(failed) ? PT_RAN_SKIPPED : failed != 0 ? PT_RAN_FAILED : PT_RAN_PASSED;
        return true;
    }
    PtCell cell = pt_table_reader_cell(reader, columns->outcome);
    return pt_ran_parse((PtSlice){cell.text, cell.text + cell.length}, outcome) ||
           pt_table_reader_fail(reader, error,
                                "the outcome \"%.40s\" is not pass, fail, flaky or skip; "
                                "for a column of 0 and 1, name it \"failed\"",
                                cell.text);
}

static bool read_seconds(PtTableReader *reader, const Columns *columns, double *seconds, GError **error)
{
    if (columns->milliseconds < 0)
        return pt_table_reader_duration(reader, columns->seconds, seconds, error);
    bool read = pt_table_reader_number(reader, columns->milliseconds, seconds, error);
    *seconds /= 1000;
    return read;
}

static uint32_t read_test(History *history, PtTableReader *reader, const Columns *columns)
{
    PtCell name = pt_table_reader_cell(reader, columns->test);
    GString *scratch = history->scratch;
    if (columns->class_name >= 0 && *pt_table_reader_text(reader, columns->class_name)) {
        g_string_assign(scratch, pt_table_reader_text(reader, columns->class_name));
        g_string_append(g_string_append(scratch, "::"), name.text);
        name = (PtCell){scratch->str, scratch->len};
    }
    uint32_t code = pt_interner_add(&history->names, name.text, name.length);
    if (code == history->tests->len) {
        pt_test_name_mend(g_string_assign(scratch, history->names.values[code]));
        Test test = {.name = keep(history, scratch->str)};
        g_string_assign(scratch, pt_table_reader_optional(reader, columns->file));
        if (!scratch->len)
            pt_test_append_file(scratch, test.name, strlen(test.name));
        test.file = keep(history, scratch->str);
        g_array_append_val(history->tests, test);
    }
    return code;
}

static Group *read_group(History *history, PtTableReader *reader, const Columns *columns, PtCell id)
{
    uint32_t code = pt_interner_add(&history->builds, id.text, id.length);
    if (code == history->groups->len) {
        Group group = {
            .id = keep(history, history->builds.values[code]),
            .branch = keep(history, pt_table_reader_optional(reader, columns->branch)),
            .commit = keep(history, pt_table_reader_optional(reader, columns->commit)),
            .started_at = NAN,
            .rows = g_array_new(FALSE, FALSE, sizeof(Row)),
            .changes = g_ptr_array_new(),
        };
        g_array_append_val(history->groups, group);
    }
    return &g_array_index(history->groups, Group, code);
}

static bool read_row(History *history, PtTableReader *reader, const Columns *columns, GError **error)
{
    PtCell id;
    if (!pt_table_reader_identifier(reader, columns->build, &id, error))
        return false;
    if (!id.length || !*pt_table_reader_text(reader, columns->test))
        return pt_table_reader_fail(reader, error,
                                    "the row needs a build and a test; fill them in, or pass --skip-bad-rows");
    PtRan outcome;
    double seconds = NAN;
    if (!read_outcome(reader, columns, &outcome, error) || !read_seconds(reader, columns, &seconds, error))
        return false;
    Group *group = read_group(history, reader, columns, id);
    if (isnan(group->started_at) && !pt_table_reader_date(reader, columns->started_at, &group->started_at, error))
        return false;
    PtCell job = pt_table_reader_cell(reader, columns->job);
    Row row = {
        .test = read_test(history, reader, columns),
        .seconds = seconds >= 0 && seconds < G_MAXINT32 ? (float)seconds : NAN,
        .outcome = outcome,
        .job = job.length ? pt_interner_add(&history->words, job.text, job.length) : 0,
    };
    g_array_append_val(group->rows, row);
    return true;
}

static bool read_results(History *history, const char *path, GError **error)
{
    const PtHistoryTableOptions *options = history->options;
    g_autoptr(PtTableReader) reader = options->bytes
                                          ? pt_table_reader_open_bytes(path, options->bytes, options->table, error)
                                          : pt_table_reader_open(path, options->table, error);
    Columns columns;
    if (!reader || !find_columns(reader, &columns, error))
        return false;
    GError *failure = NULL;
    while (!failure && pt_table_reader_next(reader, &failure))
        if (!read_row(history, reader, &columns, &failure) && options->table && options->table->on_bad_row) {
            options->table->on_bad_row(failure->message, options->table->on_bad_row_data);
            g_clear_error(&failure);
        }
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static bool read_changes(History *history, const char *path, GError **error)
{
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, history->options->table, error);
    int build = reader ? pt_table_reader_require(reader, BUILD_COLUMN, error) : -1;
    int file = build >= 0 ? pt_table_reader_require(reader, "file|path|changed_file|filename", error) : -1;
    if (file < 0)
        return false;
    GError *failure = NULL;
    bool any = false, matched = false;
    for (PtCell id;
         pt_table_reader_next(reader, &failure) && pt_table_reader_identifier(reader, build, &id, &failure);) {
        uint32_t code = pt_interner_add(&history->builds, id.text, id.length);
        const char *changed = keep(history, pt_table_reader_optional(reader, file));
        if (code < history->groups->len && changed)
            g_ptr_array_add(g_array_index(history->groups, Group, code).changes, (void *)changed);
        any = true;
        matched |= code < history->groups->len;
    }
    if (!failure && any && !matched)
        pt_error_set(&failure, PT_ERROR_INPUT, "%s names none of the history's builds; spell them alike in both tables",
                     path);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

static PtBuild *make_build(History *history, const Group *group, uint32_t number)
{
    PtBuild *build = pt_build_new();
    build->id = pt_build_keep(build, group->id);
    build->branch = pt_build_keep(build, group->branch);
    build->commit = pt_build_keep(build, group->commit);
    build->started_at = isnan(group->started_at) ? 0 : (int64_t)(group->started_at * G_USEC_PER_SEC);
    for (guint i = 0; i < group->changes->len; i++)
        pt_build_add_change(build, group->changes->pdata[i]);
    for (guint i = 0; i < group->rows->len; i++) {
        const Row *row = &g_array_index(group->rows, Row, i);
        Test *test = &g_array_index(history->tests, Test, row->test);
        PtBuildTest result = {test->name, test->file, row->seconds, row->outcome, .attempts = 1};
        if (test->last_build == number) {
            PtBuildTest *earlier = pt_build_test(build, test->place);
            pt_build_test_combine(earlier, &result, earlier->outcome == PT_RAN_FAILED && test->job == row->job);
        } else {
            *test = (Test){test->name, test->file, number, build->tests->len, row->job};
            pt_build_add_test(build, result);
        }
    }
    return build;
}

static int compare_starts(const void *left, const void *right)
{
    double a = ((const Group *)left)->started_at, b = ((const Group *)right)->started_at;
    return PT_COMPARE(a, b);
}

bool pt_history_table_read(const char *path, const PtHistoryTableOptions *options, PtBuildSink sink, void *data,
                           GError **error)
{
    g_auto(History) history = {
        .options = options,
        .groups = g_array_new(FALSE, FALSE, sizeof(Group)),
        .tests = g_array_new(FALSE, FALSE, sizeof(Test)),
        .scratch = g_string_new(NULL),
    };
    if (!read_results(&history, path, error) || (options->changes && !read_changes(&history, options->changes, error)))
        return false;
    bool all_dated = true;
    for (guint i = 0; i < history.groups->len; i++)
        all_dated &= !isnan(g_array_index(history.groups, Group, i).started_at);
    if (all_dated)
        g_array_sort(history.groups, compare_starts); /* stable */
    for (guint i = 0; i < history.groups->len; i++) {
        Group *group = &g_array_index(history.groups, Group, i);
        if (group->rows->len && !sink(make_build(&history, group, i + 1), data, error))
            return false;
        g_clear_pointer(&group->rows, g_array_unref);
    }
    return true;
}
