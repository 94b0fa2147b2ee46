/* JUnit XML has no one schema. This follows what Ant, Surefire, Gradle, pytest, jest-junit, mocha-junit-reporter,
 * PHPUnit, GoogleTest, CTest, Bazel and nextest write. */
#include "suites/reports/formats.h"
#include "suites/reports/outcome.h"

#include <math.h>
#include <xxhash.h>

#define MAX_SUITE_DEPTH 32

typedef struct {
    GString *name, *file;
    bool joins_retries;
} Suite;

typedef struct {
    PtXml *xml;
    PtCollector *collector;
    Suite suites[MAX_SUITE_DEPTH]; /* each inherits what it does not state */
    size_t depth;
    uint32_t scope;
    bool in_case;
    PtCase found;
    GString *owner, *name, *file, *message;
} Reader;

static Suite *current_suite(Reader *reader)
{
    Suite *suite = &reader->suites[MIN(reader->depth, MAX_SUITE_DEPTH - 1)];
    if (!suite->name)
        *suite = (Suite){.name = g_string_new(NULL), .file = g_string_new(NULL)};
    return suite;
}

/* These writers give a test one element however often it ran, so a name that repeats is another test. */
static bool joins_retries(const PtXml *xml)
{
    static const char *const writers[] = {"jest tests", "vitest tests", "Mocha Tests", "bun test",
                                          "rspec",      "nextest-run",  NULL};
    return pt_slice_is_any(pt_xml_raw(xml, "name"), writers) ||
           pt_slice_find(pt_xml_raw(xml, "xsi:noNamespaceSchemaLocation"), "-test-report");
}

/* Attempts of one test share its suite and its place in the source. JUnit 5 names the cases of every parametrised
 * method "[1] ...", so those repeat within a class. */
static uint32_t scope_of_case(Reader *reader)
{
    const char *name = reader->name->str;
    if (current_suite(reader)->joins_retries || (name[0] == '[' && g_ascii_isdigit(name[1])))
        return 0;
    PtSlice line = pt_xml_raw(reader->xml, "line");
    if (!reader->file->len && line.at == line.end)
        return reader->scope;
    uint64_t file = XXH3_64bits_withSeed(reader->file->str, reader->file->len, reader->scope);
    return (uint32_t)XXH3_64bits_withSeed(line.at, pt_slice_length(line), file) | 1U << 31;
}

static void open_suite(Reader *reader)
{
    const Suite *parent = current_suite(reader);
    reader->depth++;
    reader->scope++;
    Suite *suite = current_suite(reader);
    suite->joins_retries = parent->joins_retries || joins_retries(reader->xml);
    if (!pt_xml_get(reader->xml, "name", suite->name))
        g_string_assign(suite->name, parent->name->str);
    if (!pt_xml_get(reader->xml, "file", suite->file) && !pt_xml_get(reader->xml, "filepath", suite->file))
        g_string_assign(suite->file, parent->file->str);
    pt_collector_note_time(reader->collector, pt_xml_raw(reader->xml, "timestamp"));
}

/* pytest gives no file, but "tests.test_cart.TestTotal" is a module and then classes, which start with a capital. */
static void guess_python_file(GString *file, const GString *owner)
{
    const char *end = owner->str;
    while ((end = strchr(end, '.')) && !g_ascii_isupper(end[1]))
        end++;
    g_string_append_len(file, owner->str, end ? end - owner->str : (gssize)owner->len);
    for (char *dot = file->str; (dot = strchr(dot, '.'));)
        *dot = '/';
    g_string_append_len(file, ".py", 3);
}

static void finish_case(Reader *reader)
{
    if (!reader->in_case)
        return;
    reader->in_case = false;
    const Suite *suite = current_suite(reader);
    bool is_pytest = pt_slice_equals(pt_slice_of(suite->name), "pytest");
    if (is_pytest && !reader->file->len)
        guess_python_file(reader->file, reader->owner->len ? reader->owner : reader->name);
    PtCase *found = &reader->found;
    found->file = pt_slice_of(reader->file->len ? reader->file : suite->file);
    found->name = pt_slice_of(reader->name);
    found->message = pt_slice_of(reader->message);
    if (g_string_equal(reader->owner, reader->name)) /* CTest and jest-junit */
        found->owner = found->file;
    else
        found->owner = pt_slice_of(reader->owner->len || is_pytest ? reader->owner : suite->name);
    pt_collector_add(reader->collector, found);
}

static void open_case(Reader *reader)
{
    const PtXml *xml = reader->xml;
    finish_case(reader);
    reader->in_case = true;
    reader->found = (PtCase){
        .seconds = pt_report_seconds(pt_xml_raw(xml, "time")),
        .outcome = PT_RAN_PASSED,
    };
    pt_xml_get(xml, "name", reader->name);
    if (!pt_xml_get(xml, "classname", reader->owner))
        pt_xml_get(xml, "class", reader->owner);
    pt_xml_get(xml, "file", reader->file);
    reader->found.scope = scope_of_case(reader);
    g_string_truncate(reader->message, 0);
    PtSlice status = pt_xml_raw(xml, "status"), result = pt_xml_raw(xml, "result");
    if (status.at < status.end)
        pt_ran_parse(status, &reader->found.outcome);
    if (result.at < result.end)
        pt_ran_parse(result, &reader->found.outcome);
}

/* A test's first message is kept. */
static void read_message(Reader *reader, bool is_text)
{
    bool wanted = !reader->message->len && !pt_xml_get(reader->xml, "message", reader->message);
    if (wanted && (!is_text || reader->xml->is_empty))
        pt_xml_get(reader->xml, "type", reader->message);
    if (is_text)
        pt_xml_read_text(reader->xml, wanted ? reader->message : NULL);
}

static void read_failure(Reader *reader)
{
    if (!reader->in_case)
        g_string_truncate(reader->message, 0);
    read_message(reader, true);
    reader->found.outcome = PT_RAN_FAILED;
    if (!reader->in_case)
        pt_collector_add(reader->collector, &(PtCase){.owner = pt_slice_of(current_suite(reader)->name),
                                                      .message = pt_slice_of(reader->message),
                                                      .seconds = NAN,
                                                      .outcome = PT_RAN_FAILED,
                                                      .is_no_test = true});
}

static void open_element(Reader *reader)
{
    PtXml *xml = reader->xml;
    if (pt_xml_opens(xml, "testcase")) {
        open_case(reader);
    } else if (pt_xml_opens(xml, "system-out") || pt_xml_opens(xml, "system-err") || pt_xml_opens(xml, "stackTrace")) {
        bool explains = reader->in_case && reader->found.outcome == PT_RAN_FAILED && !reader->message->len;
        pt_xml_read_text(xml, explains ? reader->message : NULL);
    } else if (pt_xml_opens(xml, "failure") || pt_xml_opens(xml, "error")) {
        read_failure(reader);
    } else if (pt_xml_opens(xml, "skipped")) {
        if (reader->found.outcome != PT_RAN_FAILED)
            reader->found.outcome = PT_RAN_SKIPPED;
        pt_xml_read_text(xml, NULL);
    } else if (pt_xml_opens(xml, "testsuite")) {
        finish_case(reader);
        open_suite(reader);
    } else if (pt_xml_opens(xml, "testsuites")) {
        current_suite(reader)->joins_retries = joins_retries(xml);
    } else if (pt_xml_opens(xml, "flakyFailure") || pt_xml_opens(xml, "flakyError") ||
               pt_xml_opens(xml, "rerunFailure") || pt_xml_opens(xml, "rerunError")) {
        reader->found.retries++;
        read_message(reader, false);
    }
}

void pt_read_junit(PtXml *xml, PtCollector *collector)
{
    g_autoptr(GString) owner = g_string_new(NULL), name = g_string_new(NULL);
    g_autoptr(GString) file = g_string_new(NULL), message = g_string_new(NULL);
    Reader reader = {xml, collector, .scope = 1, .owner = owner, .name = name, .file = file, .message = message};
    do {
        if (xml->opens) {
            open_element(&reader);
        } else if (pt_xml_closes(xml, "testcase")) {
            finish_case(&reader);
        } else if (pt_xml_closes(xml, "testsuite")) {
            finish_case(&reader);
            reader.depth -= reader.depth > 0;
        }
    } while (pt_xml_next(xml));
    if (reader.found.outcome == PT_RAN_FAILED) /* a case that was cut short cannot be known to have passed */
        finish_case(&reader);
    for (size_t i = 0; i < MAX_SUITE_DEPTH && reader.suites[i].name; i++) {
        g_string_free(reader.suites[i].name, TRUE);
        g_string_free(reader.suites[i].file, TRUE);
    }
}
