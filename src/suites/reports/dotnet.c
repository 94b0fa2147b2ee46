/* The XML of .NET's runners: NUnit 2 and 3, xUnit.net 1 to 3, and Visual Studio's TRX. */
#include "suites/reports/formats.h"
#include "suites/reports/outcome.h"

/* Reads the rest of the element `name`, and of that the text of the first `wanted`. False if it is cut short. */
static bool read_message(PtXml *xml, const char *name, const char *wanted, GString *message)
{
    g_string_truncate(message, 0);
    while (pt_xml_next(xml)) {
        if (pt_xml_closes(xml, name))
            return true;
        if (pt_xml_opens(xml, wanted))
            pt_xml_read_text(xml, message->len ? NULL : message);
        else if (pt_xml_opens(xml, "output") || pt_xml_opens(xml, "stack-trace"))
            pt_xml_read_text(xml, NULL);
    }
    return false;
}

/* Splits "Space.Class(1.5).Method(2.5)" at its last dot outside parentheses. */
static void split_full_name(PtSlice full, PtCase *found)
{
    found->name = full;
    size_t depth = 0;
    for (const char *at = full.at; at < full.end && (depth || *at != ' '); at++) {
        depth += pt_is_one_of(*at, "(<");
        depth -= depth && pt_is_one_of(*at, ")>");
        if (*at == '.' && !depth) {
            found->owner = (PtSlice){full.at, at};
            found->name.at = at + 1;
        }
    }
}

static PtRan nunit_outcome(const PtXml *xml)
{
    PtSlice result = pt_xml_raw(xml, "result");
    PtRan outcome = pt_slice_is(pt_xml_raw(xml, "success"), "false") ? PT_RAN_FAILED : PT_RAN_PASSED;
    pt_ran_parse(result, &outcome);
    return pt_slice_is(pt_xml_raw(xml, "executed"), "false") ? PT_RAN_SKIPPED : outcome;
}

void pt_read_nunit(PtXml *xml, PtCollector *collector)
{
    g_autoptr(GString) full = g_string_new(NULL), name = g_string_new(NULL), message = g_string_new(NULL);
    pt_collector_note_time(collector, pt_xml_raw(xml, "start-time"));
    do {
        if (pt_xml_opens(xml, "output") || pt_xml_opens(xml, "message") || pt_xml_opens(xml, "stack-trace"))
            pt_xml_read_text(xml, NULL);
        if (!pt_xml_opens(xml, "test-case"))
            continue;
        PtSlice duration = pt_xml_raw(xml, "duration");
        PtCase found = {
            .seconds = pt_report_seconds(duration.at < duration.end ? duration : pt_xml_raw(xml, "time")),
            .outcome = nunit_outcome(xml),
        };
        pt_xml_get(xml, "name", name);
        if (pt_xml_get(xml, "fullname", full) && full->len > name->len && g_str_has_suffix(full->str, name->str)) {
            found.owner = (PtSlice){full->str, full->str + full->len - name->len - 1};
            found.name = pt_slice_of(name);
        } else {
            split_full_name(pt_slice_of(full->len ? full : name), &found);
        }
        bool is_whole = read_message(xml, "test-case", "message", message);
        found.message = pt_slice_of(message);
        if (is_whole || found.outcome == PT_RAN_FAILED)
            pt_collector_add(collector, &found);
    } while (pt_xml_next(xml));
}

void pt_read_xunit(PtXml *xml, PtCollector *collector)
{
    g_autoptr(GString) owner = g_string_new(NULL), name = g_string_new(NULL);
    g_autoptr(GString) file = g_string_new(NULL), message = g_string_new(NULL);
    do {
        bool is_test = pt_xml_opens(xml, "test");
        if (pt_xml_opens(xml, "assembly"))
            pt_collector_note_time(collector, pt_xml_raw(xml, "start-rtf"));
        if (!is_test && !pt_xml_opens(xml, "error"))
            continue;
        pt_xml_get(xml, is_test ? "type" : "name", owner);
        pt_xml_get(xml, is_test ? "name" : "type", name);
        pt_xml_get(xml, "source-file", file);
        PtCase found = {
            .owner = pt_slice_of(owner),
            .name = pt_slice_of(name),
            .file = pt_slice_of(file),
            .seconds = pt_report_seconds(pt_xml_raw(xml, "time")),
            .outcome = is_test ? PT_RAN_SKIPPED : PT_RAN_FAILED,
            .is_no_test = !is_test,
        };
        pt_ran_parse(pt_xml_raw(xml, "result"), &found.outcome);
        read_message(xml, is_test ? "test" : "error", "message", message);
        found.message = pt_slice_of(message);
        if (is_test || name->len)
            pt_collector_add(collector, &found);
    } while (pt_xml_next(xml));
}

/* A TRX result names its class only through the id of a definition, which may come before or after it. */
typedef struct {
    PtXml *xml;
    PtCollector *collector;
    GHashTable *classes; /* by test id */
    GString *text, *test_id;
    bool in_result;
} Trx;

static PtRan trx_outcome(PtSlice word)
{
    static const char *const passed[] = {"Passed", "PassedButRunAborted", "Completed", "Warning", NULL};
    static const char *const failed[] = {"Failed", "Error", "Timeout", "Aborted", "", NULL}; /* Error is the default */
    return pt_slice_is_any(word, passed)   ? PT_RAN_PASSED
           : pt_slice_is_any(word, failed) ? PT_RAN_FAILED
                                           : PT_RAN_SKIPPED;
}

static bool is_trx_result(PtSlice name)
{
    return pt_slice_ends(name, "TestResult") || pt_slice_equals(name, "TestResultAggregation");
}

static void open_trx_element(Trx *trx)
{
    PtXml *xml = trx->xml;
    GArray *held = trx->collector->held;
    if (is_trx_result(xml->name)) {
        pt_xml_get(xml, "testName", trx->text);
        pt_collector_hold(trx->collector, &(PtCase){.owner = pt_xml_raw(xml, "testId"),
                                                    .name = pt_slice_of(trx->text),
                                                    .seconds = pt_report_seconds(pt_xml_raw(xml, "duration")),
                                                    .outcome = trx_outcome(pt_xml_raw(xml, "outcome"))});
        trx->in_result = true;
    } else if (pt_xml_opens(xml, "InnerResults") && trx->in_result && !xml->is_empty) {
        g_array_set_size(held, held->len - 1); /* a data-driven test only sums up its rows */
        trx->in_result = false;
    } else if (pt_xml_opens(xml, "Message") && trx->in_result) {
        pt_xml_read_text(xml, g_string_truncate(trx->text, 0));
        PtCase *found = pt_collector_held(trx->collector, held->len - 1);
        if (found->outcome == PT_RAN_FAILED && found->message.at == found->message.end)
            found->message = pt_collector_hold_text(trx->collector, pt_slice_of(trx->text));
    } else if (pt_xml_opens(xml, "StdOut") || pt_xml_opens(xml, "StdErr") || pt_xml_opens(xml, "StackTrace")) {
        pt_xml_read_text(xml, NULL);
    } else if (pt_xml_opens(xml, "UnitTest")) {
        pt_xml_get(xml, "id", trx->test_id);
    } else if (pt_xml_opens(xml, "TestMethod") && pt_xml_get(xml, "className", trx->text)) {
        const char *assembly = strchr(trx->text->str, '(') ? NULL : strchr(trx->text->str, ',');
        g_hash_table_insert(trx->classes, g_strdup(trx->test_id->str),
                            g_strndup(trx->text->str, assembly ? (gsize)(assembly - trx->text->str) : trx->text->len));
    } else if (pt_xml_opens(xml, "Times")) {
        pt_collector_note_time(trx->collector, pt_xml_raw(xml, "start"));
    }
}

void pt_read_trx(PtXml *xml, PtCollector *collector)
{
    g_autoptr(GHashTable) classes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) text = g_string_new(NULL), test_id = g_string_new(NULL);
    Trx trx = {xml, collector, classes, text, test_id, false};
    while (pt_xml_next(xml))
        if (xml->opens)
            open_trx_element(&trx);
        else if (is_trx_result(xml->name))
            trx.in_result = false;
    for (guint i = 0; i < collector->held->len; i++) {
        PtCase *found = pt_collector_held(collector, i);
        found->owner = pt_slice_of_text(g_hash_table_lookup(classes, found->owner.at));
    }
    pt_collector_release(collector);
}
