#include "suites/reports/report.h"

#include "base/unicode.h"
#include "suites/reports/formats.h"

#define KIND "report"

typedef enum {
    SYNTAX_UNKNOWN,
    SYNTAX_XML,
    SYNTAX_JSON,
    SYNTAX_GO,
    SYNTAX_DART,
    SYNTAX_TAP
} Syntax;

static Syntax syntax_of_line(PtSlice line, bool is_first)
{
    if (pt_slice_starts(line, "{") && pt_slice_find(line, "\"Action\":") && !pt_slice_find(line, "["))
        return SYNTAX_GO;
    if (pt_slice_starts(line, "{\"Time\":") || pt_slice_starts(line, "{\"ImportPath\":") ||
        pt_slice_starts(line, "{\"Action\":"))
        return SYNTAX_GO;
    if (pt_slice_starts(line, "{") && pt_slice_find(line, "\"protocolVersion\":"))
        return SYNTAX_DART;
    if (pt_is_tap_line(line))
        return SYNTAX_TAP;
    if (is_first)
        pt_slice_skip(&line, " \t");
    if (pt_slice_starts(line, is_first ? "<" : "<?xml") || pt_slice_starts(line, "<testsuite"))
        return SYNTAX_XML;
    if (pt_slice_starts(line, is_first ? "{" : "{\"") || pt_slice_equals(line, "{"))
        return SYNTAX_JSON;
    return SYNTAX_UNKNOWN;
}

/* Moves to where the report starts. */
static Syntax find_syntax(PtInput *input)
{
    pt_input_want(input, PT_REPORT_OPENING_BYTES);
    pt_slice_take(&input->unread, PT_BYTE_ORDER_MARK);
    PtInput opening = {
        .unread = {input->unread.at, input->unread.at + MIN(pt_slice_length(input->unread), PT_REPORT_OPENING_BYTES)}};
    bool is_first = true,
         go_did_not_build = false; /* with no event at all; without -json, a bare "FAIL" would follow */
    for (PtSlice line; pt_input_line(&opening, &line); is_first &= line.at == line.end) {
        Syntax syntax = syntax_of_line(line, is_first);
        if (syntax == SYNTAX_XML || syntax == SYNTAX_JSON)
            input->unread.at = line.at;
        if (syntax != SYNTAX_UNKNOWN)
            return syntax;
        go_did_not_build = pt_is_go_build_failure(line);
    }
    return go_did_not_build ? SYNTAX_GO : SYNTAX_UNKNOWN;
}

static const char *read_xml(PtInput *input, PtCollector *collector, bool *is_whole)
{
    static const struct {
        const char *root, *format;
        void (*read)(PtXml *xml, PtCollector *collector);
    } formats[] = {
        {"testsuites", "JUnit XML", pt_read_junit},
        {"testsuite", "JUnit XML", pt_read_junit},
        {"testcase", "JUnit XML", pt_read_junit},
        {"testrun", "JUnit XML", pt_read_junit},
        {"TestRun", "TRX", pt_read_trx},
        {"test-results", "NUnit 2", pt_read_nunit},
        {"test-run", "NUnit 3", pt_read_nunit},
        {"test-suite", "NUnit 3", pt_read_nunit},
        {"assemblies", "xUnit", pt_read_xunit},
        {"assembly", "xUnit", pt_read_xunit},
    };
    PtXml xml = {.input = input};
    if (!pt_xml_next(&xml))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (pt_xml_opens(&xml, formats[i].root)) {
            formats[i].read(&xml, collector);
            *is_whole = xml.depth <= 0;
            return formats[i].format;
        }
    return NULL;
}

static const char *read_any(PtInput *input, PtCollector *collector, bool *is_whole)
{
    switch (find_syntax(input)) {
    case SYNTAX_XML:
        return read_xml(input, collector, is_whole);
    case SYNTAX_JSON:
        return pt_read_json_document(input, collector, is_whole);
    case SYNTAX_GO:
        pt_read_go(input, collector);
        return "go test -json";
    case SYNTAX_DART:
        pt_read_dart(input, collector);
        return "Dart JSON";
    case SYNTAX_TAP:
        pt_read_tap(input, collector);
        return "TAP";
    case SYNTAX_UNKNOWN:
        break;
    }
    return NULL;
}

static PtReport *load(PtSource *source, const char *name, const PtReportOptions *options, GError **error)
{
    g_auto(PtInput) input = pt_input(source, name);
    g_autoptr(PtReport) report = g_new0(PtReport, 1);
    report->build = pt_build_new();
    report->warnings = g_ptr_array_new_with_free_func(g_free);
    PtCollector collector = pt_collector(report, &input, options);
    bool is_whole = true;
    report->format = read_any(&input, &collector, &is_whole);
    if (!is_whole)
        pt_collector_warn(&collector, "the report is cut short or damaged; it was read up to line %" G_GINT64_FORMAT,
                          pt_input_line_number(&input));
    pt_collector_finish(&collector);
    if (report->format)
        report->digest = pt_input_digest(&input);
    if (input.error)
        g_propagate_error(error, g_steal_pointer(&input.error));
    else if (!report->format)
        pt_error_set(error, PT_ERROR_NOT_FOUND,
                     "%s: %s; expected JUnit XML, TRX, NUnit, xUnit, TAP, go test -json, CTRF, or the JSON of Jest, "
                     "Mocha, RSpec or Dart",
                     name, input.capacity ? "is not a test report" : "is empty");
    else if (!is_whole && !report->build->tests->len)
        pt_error_set(error, PT_ERROR_INPUT, "%s", (char *)report->warnings->pdata[report->warnings->len - 1]);
    else
        return g_steal_pointer(&report);
    return NULL;
}

PtReport *pt_report_load(const char *path, const PtReportOptions *options, GError **error)
{
    g_autoptr(PtSource) source = pt_source_open(path, KIND, error);
    return source ? load(source, path, options, error) : NULL;
}

PtReport *pt_report_load_bytes(const char *name, GBytes *bytes, const PtReportOptions *options, GError **error)
{
    g_autoptr(PtSource) source = pt_source_open_bytes(name, bytes, KIND);
    return load(source, name, options, error);
}

void pt_report_free(PtReport *report)
{
    if (!report)
        return;
    pt_build_free(report->build);
    g_free(report->digest);
    g_ptr_array_unref(report->warnings);
    g_free(report);
}
