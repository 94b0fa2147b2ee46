/* Reports that are a JSON event to a line: `go test -json` and `dart test --reporter json`. */
#include "suites/reports/formats.h"
#include "suites/reports/json.h"
#include "suites/reports/outcome.h"

#include <math.h>

/* Not every line is an event: a compiler may write between them. */
static bool read_event(PtSlice line, PtJsonRecord *event)
{
    return pt_slice_starts(line, "{") && pt_json_read_record(&(PtJson){.input = &(PtInput){.unread = line}}, event);
}

/* A test or a Go package that has started and not ended. */
typedef struct Running {
    char *name, *file;
    GString *output;
    double started;
    bool paused, has_failure;
    GHashTable *tests; /* a package's, by name */
} Running;

static void running_free(void *data)
{
    Running *running = data;
    g_free(running->name);
    g_free(running->file);
    g_string_free(running->output, TRUE);
    g_clear_pointer(&running->tests, g_hash_table_unref);
    g_free(running);
}

static GHashTable *running_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, running_free);
}

static Running *running_get(GHashTable *table, const char *key)
{
    Running *running = g_hash_table_lookup(table, key);
    if (!running) {
        running = g_new0(Running, 1);
        running->output = g_string_new(NULL);
        g_hash_table_insert(table, g_strdup(key), running);
    }
    return running;
}

enum {
    GO_TIME,
    GO_ACTION,
    GO_PACKAGE,
    GO_TEST,
    GO_OUTPUT,
    GO_ELAPSED
};
static const char *const go_paths[] = {"Time", "Action", "Package", "Test", "Output", "Elapsed", NULL};

static void add_go_case(PtCollector *collector, const char *package, const char *test, const Running *running,
                        PtRan outcome, double seconds)
{
    PtSlice owner = pt_slice_of_text(package);
    pt_collector_add(collector, &(PtCase){.owner = owner,
                                          .name = pt_slice_of_text(test),
                                          .file = owner,
                                          .message = pt_slice_of(running->output),
                                          .seconds = seconds,
                                          .outcome = outcome,
                                          .scope = test != NULL,
                                          .is_no_test = !test});
}

/* A test that panics, exits or times out has no last event. Nor has a benchmark that passes. */
static void fail_go_package(PtCollector *collector, const char *name, Running *package, bool has_ended)
{
    g_autoptr(GList) unfinished = package->tests ? g_hash_table_get_keys(package->tests) : NULL;
    unfinished = g_list_sort(unfinished, (GCompareFunc)g_strcmp0);
    for (GList *item = unfinished; item; item = item->next) {
        const Running *test = g_hash_table_lookup(package->tests, item->data);
        if (!test->paused && !g_str_has_prefix(item->data, "Benchmark")) {
            add_go_case(collector, name, item->data, test, PT_RAN_FAILED, NAN);
            package->has_failure = true;
        }
    }
    if (has_ended && !package->has_failure)
        add_go_case(collector, name, NULL, package, PT_RAN_FAILED, NAN);
}

static void note_go_output(Running *running, PtSlice output)
{
    PtSlice text = output;
    pt_slice_skip(&text, " ");
    if (running && !pt_slice_starts(text, "=== ") && !pt_slice_starts(text, "--- "))
        pt_report_text_append(running->output, output.at, output.end);
}

static void read_go_event(PtCollector *collector, GHashTable *packages, const PtJsonRecord *event)
{
    const char *name = event->values[GO_PACKAGE]->str, *test = event->values[GO_TEST]->str;
    Running *package = running_get(packages, name);
    if (!package->tests) {
        package->tests = running_table_new();
        pt_collector_note_time(collector, pt_json_field(event, GO_TIME));
    }
    PtRan outcome;
    if (pt_json_field_is(event, GO_ACTION, "output")) {
        note_go_output(*test ? g_hash_table_lookup(package->tests, test) : package, pt_json_field(event, GO_OUTPUT));
    } else if (!pt_ran_parse(pt_json_field(event, GO_ACTION), &outcome)) {
        if (*test && !pt_json_field_is(event, GO_ACTION, "bench"))
            running_get(package->tests, test)->paused = pt_json_field_is(event, GO_ACTION, "pause");
    } else if (*test) {
        add_go_case(collector, name, test, running_get(package->tests, test), outcome,
                    pt_json_field_number(event, GO_ELAPSED));
        package->has_failure |= outcome == PT_RAN_FAILED;
        g_hash_table_remove(package->tests, test);
    } else {
        if (outcome == PT_RAN_FAILED)
            fail_go_package(collector, name, package, true);
        g_hash_table_remove(packages, name);
    }
}

bool pt_is_go_build_failure(PtSlice line)
{
    return pt_slice_starts(line, "FAIL\t") &&
           (pt_slice_ends(line, " [build failed]") || pt_slice_ends(line, " [setup failed]"));
}

/* Before Go 1.24, a package that does not build has this plain line, and no event. */
static void read_go_build_failure(PtCollector *collector, PtSlice line)
{
    PtSlice package = line;
    pt_slice_take(&package, "FAIL\t");
    package.end = pt_slice_find(package, " [");
    pt_collector_add(collector, &(PtCase){.owner = package,
                                          .file = package,
                                          .message = line,
                                          .seconds = NAN,
                                          .outcome = PT_RAN_FAILED,
                                          .is_no_test = true});
}

void pt_read_go(PtInput *input, PtCollector *collector)
{
    g_auto(PtJsonRecord) event = pt_json_record(go_paths);
    g_autoptr(GHashTable) packages = running_table_new();
    for (PtSlice line; pt_input_line(input, &line);)
        if (pt_is_go_build_failure(line))
            read_go_build_failure(collector, line);
        else if (read_event(line, &event) && event.values[GO_ACTION]->len &&
                 !g_str_has_prefix(event.values[GO_ACTION]->str, "build-"))
            read_go_event(collector, packages, &event);
    g_autoptr(GList) unfinished = g_list_sort(g_hash_table_get_keys(packages), (GCompareFunc)g_strcmp0);
    for (GList *item = unfinished; item; item = item->next) {
        pt_collector_warn(collector, "the report ends while %s is running", (const char *)item->data);
        fail_go_package(collector, item->data, g_hash_table_lookup(packages, item->data), false);
    }
}

enum {
    DART_TYPE,
    DART_TIME,
    DART_SUITE,
    DART_PATH,
    DART_STARTED,
    DART_NAME,
    DART_IN_SUITE,
    DART_TEST,
    DART_RESULT,
    DART_SKIPPED,
    DART_HIDDEN,
    DART_ERROR
};
static const char *const dart_paths[] = {"type",      "time",         "suite.id", "suite.path", "test.id",
                                         "test.name", "test.suiteID", "testID",   "result",     "skipped",
                                         "hidden",    "error",        NULL};

static void end_dart_test(PtCollector *collector, const Running *test, const PtJsonRecord *event)
{
    PtCase found = {
        .owner = pt_slice_of_text(test->file),
        .name = pt_slice_of_text(test->name),
        .file = pt_slice_of_text(test->file),
        .message = pt_slice_of(test->output),
        .seconds = (pt_json_field_number(event, DART_TIME) - test->started) / 1000,
        .outcome = PT_RAN_SKIPPED,
    };
    if (!pt_json_field_is(event, DART_SKIPPED, "true"))
        pt_ran_parse(pt_json_field(event, DART_RESULT), &found.outcome);
    if (!pt_json_field_is(event, DART_HIDDEN, "true")) /* loading a file, and setting up */
        pt_collector_add(collector, &found);
}

void pt_read_dart(PtInput *input, PtCollector *collector)
{
    g_auto(PtJsonRecord) event = pt_json_record(dart_paths);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) tests = running_table_new();
    GString **values = event.values;
    for (PtSlice line; pt_input_line(input, &line);) {
        if (!read_event(line, &event))
            continue;
        Running *test = g_hash_table_lookup(tests, values[DART_TEST]->str);
        if (pt_json_field_is(&event, DART_TYPE, "suite")) {
            g_hash_table_insert(files, g_strdup(values[DART_SUITE]->str), g_strdup(values[DART_PATH]->str));
        } else if (pt_json_field_is(&event, DART_TYPE, "testStart")) {
            g_hash_table_remove(tests, values[DART_STARTED]->str);
            test = running_get(tests, values[DART_STARTED]->str);
            test->name = g_strdup(values[DART_NAME]->str);
            test->file = g_strdup(g_hash_table_lookup(files, values[DART_IN_SUITE]->str));
            test->started = pt_json_field_number(&event, DART_TIME);
        } else if (test && pt_json_field_is(&event, DART_TYPE, "error") && !test->output->len) {
            g_string_assign(test->output, values[DART_ERROR]->str);
        } else if (test && pt_json_field_is(&event, DART_TYPE, "testDone")) {
            end_dart_test(collector, test, &event);
            g_hash_table_remove(tests, values[DART_TEST]->str);
        }
    }
}
