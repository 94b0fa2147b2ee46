#include "harness.h"
#include "suites/reports/report.h"
#include "suites/reports/stored_text.h"

#include <string.h>

static PtReport *load(const char *text, size_t size, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, size);
    g_autoptr(PtRedactor) redactor = pt_redactor_new(NULL);
    return pt_report_load_bytes("report", bytes, &(PtReportOptions){.redactor = redactor, .top = "/repo"}, error);
}

/* A line per test: name, file, outcome with attempts, seconds and message. */
static char *describe(const PtReport *report)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < report->build->tests->len; i++) {
        const PtBuildTest *test = pt_build_test(report->build, i);
        char outcome = "SPRF"[test->outcome];
        g_string_append_printf(out, "%s|%s|%c%d|%g|%s\n", test->name, test->file ? test->file : "", outcome,
                               test->attempts, test->seconds, test->message ? test->message : "");
    }
    return g_string_free(out, FALSE);
}

/* Also reads every prefix, and copies with a byte replaced, for the sanitizers to watch. */
static void check_sized(const char *text, size_t size, int64_t tests, const char *wanted)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtReport) report = load(text, size, &error);
    g_assert_no_error(error);
    g_autofree char *found = describe(report);
    g_assert_cmpstr(found, ==, wanted);
    g_assert_cmpint(report->counts.tests, ==, tests);
    g_autoptr(PtRedactor) redactor = pt_redactor_new(NULL);
    for (size_t at = 0; at < size && size < 2000; at++) {
        char *changed = g_memdup2(text, size);
        changed[at] = "<>\"\\&{}[\n\xff"[at % 11];
        g_autoptr(GBytes) whole = g_bytes_new_take(changed, size), cut = g_bytes_new(text, at);
        pt_report_free(pt_report_load_bytes("r", at % 2 ? whole : cut, &(PtReportOptions){.redactor = redactor}, NULL));
    }
}
#define CHECK(text, tests, wanted) check_sized(text, sizeof(text) - 1, tests, wanted)

PT_TEST(junit_dialects)
{
    CHECK("<?xml version='1.0'?><testsuites><testsuite name='pytest'>"
          "<testcase classname='t.test_a.TestB' name='test_c[1]' time='1,234.5'><failure>a &lt; b</failure></testcase>"
          "</testsuite><testsuite name='outer'><testsuite file='/repo/x.js'>"
          "<testcase name='n' time='0,5' status='notrun'/><testcase classname='same' name='same'/>"
          "</testsuite></testsuite></testsuites>",
          3, "t.test_a.TestB::test_c[1]|t/test_a.py|F1|1234.5|a < b\nouter::n|x.js|S1|0.5|\nx.js::same|x.js|P1|nan|\n");
}

PT_TEST(retries_are_one_outcome_and_other_suites_are_no_retries)
{
    CHECK("<testsuites><testsuite><testcase classname='A' name='a' time='1'><flakyFailure message='slow'/></testcase>"
          "<testcase classname='A' name='b' time='1'><failure message='x'/></testcase>"
          "<testcase classname='A' name='b' time='3'/>"
          "<testcase classname='A' name='c' time='1'><failure/><rerunFailure/></testcase></testsuite>"
          "<testsuite><testcase classname='A' name='c' time='1'/></testsuite></testsuites>",
          4, "A::a|A|R2|1|slow\nA::b|A|R2|2|x\nA::c|A|F2|2|\n");
}

PT_TEST(a_namesake_that_passes_hides_no_failure)
{
#define PAIR(name, first, second)                                                                                      \
    "<testcase classname='A' name='" name "' " first "><failure/></testcase><testcase classname='A' name='" name       \
    "' " second "/>"
    CHECK("<testsuites name='jest tests'><testsuite>" PAIR("a", "", "") "</testsuite></testsuites>", 2,
          "A::a|A|F1|nan|\n");
    CHECK("<testsuite xsi:noNamespaceSchemaLocation='surefire-test-report.xsd'>" PAIR("a", "", "") "</testsuite>", 2,
          "A::a|A|F1|nan|\n");
    CHECK("<testsuite>" PAIR("[1] true", "", "") "</testsuite>", 2, "A::[1] true|A|F1|nan|\n");
    CHECK("<testsuite>" PAIR("a", "line='3'", "line='9'") "</testsuite>", 2, "A::a|A|F1|nan|\n");
    CHECK("<testsuite>" PAIR("a", "file='x.js'", "file='y.js'") "</testsuite>", 2, "A::a|x.js|F1|nan|\n");
    CHECK("<testsuite>" PAIR("a", "line='3'", "line='3'") "</testsuite>", 1, "A::a|A|R2|nan|\n");
}

PT_TEST(lines_may_end_with_a_lone_cr)
{
    CHECK("1..2\rok 1 - a\rnot ok 2 - b\r\n", 2, "a||P1|nan|\nb||F1|nan|\n");
    CHECK("1..1\nok 1 - a\n# 50%\rnot ok yet\n", 1, "a||P1|nan|\n");
    CHECK("{\"Action\":\"pass\",\"Package\":\"p\",\"Test\":\"TestA\",\"Elapsed\":1}\r"
          "{\"Action\":\"fail\",\"Package\":\"p\",\"Test\":\"TestB\",\"Elapsed\":2}\r",
          2, "p::TestA|p|P1|1|\np::TestB|p|F1|2|\n");
}

PT_TEST(illegal_bytes_lose_no_result)
{
    CHECK("<testsuite><testcase name='a\xff&#0;b'><failure message='\x1b[31mred&#27;[0m\0!'/>"
          "<system-out>1 < 2 & <b c=\"<![CDATA[</system-out>]]>\0</system-out></testcase><testcase name='next'/>"
          "</testsuite>",
          2, "a\xef\xbf\xbd b||F1|nan|red !\nnext||P1|nan|\n");
    CHECK("<?xml version='1.0' encoding='ISO-8859-1'?><testsuite><testcase name='caf\xe9&#233;'/></testsuite>", 1,
          "caf\xc3\xa9\xc3\xa9||P1|nan|\n");
}

PT_TEST(declared_entities_stay_text)
{
    CHECK("<!DOCTYPE t [<!ENTITY a 'xx'><!ENTITY b '&a;&a;'><!ENTITY c SYSTEM 'other.txt'>]>"
          "<testsuite><testcase name='&b;&c;'/></testsuite>",
          1, "&b;&c;||P1|nan|\n");
}

PT_TEST(dotnet_formats)
{
    CHECK("<TestRun><Results><UnitTestResult testId='1' testName='Adds' outcome='Failed'><InnerResults>"
          "<UnitTestResult testId='1' testName='Adds (1)' outcome='Passed' duration='00:01:01.5000000'/>"
          "<UnitTestResult testId='1' testName='Adds (2)' outcome='Timeout'><Message>late</Message></UnitTestResult>"
          "</InnerResults></UnitTestResult></Results>"
          "<UnitTest id='1'><TestMethod className='S.Cart, S, Version=1'/></UnitTest></TestRun>",
          2, "S.Cart::Adds (1)|S/Cart|P1|61.5|\nS.Cart::Adds (2)|S/Cart|F1|nan|late\n");
    CHECK("<test-results><test-case name='S.C.M(1.5)' executed='True' success='False' time='2'><failure>"
          "<message>no</message></failure></test-case><test-case name='S.C.N' executed='False'/></test-results>",
          2, "S.C::M(1.5)|S/C|F1|2|no\nS.C::N|S/C|S1|nan|\n");
    CHECK("<test-run><test-case name='M' fullname='S.C.M' result='Inconclusive' duration='1'/></test-run>", 1,
          "S.C::M|S/C|S1|1|\n");
    CHECK("<assemblies><test name='S.C.M(x: 1)' type='S.C' result='Pass' time='1'/></assemblies>", 1,
          "S.C::M(x: 1)|S/C|P1|1|\n");
}

PT_TEST(tap_with_subtests_and_details)
{
    CHECK("TAP version 14\n# Subtest: cart\n    ok 1 - adds \\# one\n    not ok 2 - totals\n      ---\n"
          "      duration_ms: 500\n      message: |\n        ok 9 is wrong\n      ...\n    1..2\nnot ok 1 - cart\n"
          "not ok 2 later # TODO\nok\n1..3\n",
          4,
          "cart::adds # one|cart|P1|nan|\ncart::totals|cart|F1|0.5|ok 9 is wrong\nlater||S1|nan|\ntest 4||P1|nan|\n");
}

PT_TEST(go_counts_a_panic_and_keeps_a_build_failure)
{
    CHECK("go: downloading x\n{\"Action\":\"run\",\"Package\":\"p\",\"Test\":\"TestA\"}\n"
          "{\"Action\":\"pass\",\"Package\":\"p\",\"Test\":\"TestA\",\"Elapsed\":2}\n"
          "{\"Action\":\"run\",\"Package\":\"p\",\"Test\":\"TestB\"}\n"
          "{\"Action\":\"output\",\"Package\":\"p\",\"Test\":\"TestB\",\"Output\":\"panic: \\ud83d\\u0000x\\n\"}\n"
          "{\"Action\":\"fail\",\"Package\":\"p\"}\n{\"Action\":\"fail\",\"Package\":\"q\"}\n",
          2, "p::TestA|p|P1|2|\np::TestB|p|F1|nan|panic: \xef\xbf\xbd x\nq|q|F1|nan|\n");
}

PT_TEST(json_documents)
{
    CHECK("{\"results\":{\"tests\":[{\"name\":\"a\",\"suite\":[\"x\",\"y\"],\"status\":\"passed\",\"duration\":500,"
          "\"retries\":2,\"extra\":{\"name\":[{}]}}]}}",
          1, "x > y::a||R3|0.5|\n");
    CHECK("> rspec\n{\"examples\":[{\"id\":\"./a_spec.rb[1:1]\",\"full_description\":\"A b\",\"status\":\"failed\","
          "\"file_path\":\"./shared.rb\",\"run_time\":1,\"exception\":{\"message\":\"no\"}}]}Coverage: 1%",
          1, "a_spec.rb::A b|a_spec.rb|F1|1|no\n");
    CHECK("{\n\"tests\":[{\"fullTitle\":\"a\"}],\"pending\":[{\"fullTitle\":\"a\"}],\"passes\":[]}", 1, "a||S1|nan|\n");
    CHECK("{\"testResults\":[{\"assertionResults\":[{\"fullName\":\"a\",\"status\":\"passed\",\"invocations\":2}],"
          "\"name\":\"/repo/a.js\"},{\"message\":\"bad\",\"name\":\"b.js\",\"status\":\"failed\"}]}",
          1, "a.js::a|a.js|R2|nan|\nb.js::loading|b.js|F1|nan|bad\n");
}

PT_TEST(tokens_may_span_blocks_and_long_names_stay_distinct)
{
    g_autoptr(GString) text = g_string_new("<testsuite>");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(text, "<testcase name='%0*d'><failure><![CDATA[%*d]]></failure></testcase>", 2000 + i, i,
                               i * 7 + 1, i);
    const char *path = pt_test_write("big.xml", text->str, -1);
    g_autoptr(PtReport) report = pt_report_load(path, &(PtReportOptions){0}, NULL);
    g_assert_cmpint(report->counts.failed, ==, 300);
    g_assert_nonnull(strstr(report->warnings->pdata[0], "cut short"));
    const PtBuildTest *last = pt_build_test(report->build, 299);
    g_assert_cmpstr(last->message, ==, "299");
    g_assert_cmpuint(strlen(last->name), <=, PT_TEST_MAX_NAME_BYTES);
    g_assert_cmpstr(last->name, !=, last[-1].name);
}

PT_TEST(an_unknown_status_is_named)
{
    const char *text = "{\"results\":{\"tests\":[{\"name\":\"a\",\"status\":\"odd\"}]}}";
    g_autoptr(PtReport) report = load(text, strlen(text), NULL);
    g_assert_cmpstr(report->warnings->pdata[0], ==, "report: the unknown status \"odd\" counts as skipped");
}

PT_TEST(a_go_package_that_does_not_build_has_failed)
{
    CHECK("FAIL\tex/a [build failed]\n", 0, "ex/a|ex/a|F1|nan|FAIL ex/a [build failed]\n");
    CHECK("# ex/a [ex/a.test]\na/a_test.go:3:27: undefined: x\nFAIL\tex/a [setup failed]\n"
          "{\"Action\":\"pass\",\"Package\":\"ex/b\",\"Test\":\"TestB\",\"Elapsed\":1}\n"
          "{\"Action\":\"pass\",\"Package\":\"ex/b\"}\n",
          1, "ex/a|ex/a|F1|nan|FAIL ex/a [setup failed]\nex/b::TestB|ex/b|P1|1|\n");
    const char without_json[] = "FAIL\tex/a [build failed]\n=== RUN   TestB\nPASS\nFAIL\n";
    g_assert_null(load(without_json, strlen(without_json), NULL));
}
