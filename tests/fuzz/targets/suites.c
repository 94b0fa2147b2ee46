/* What test runners write, and the plans that Portent saves for them. */
#include "../fuzz.h"

#include "suites/history/part_blob.h"
#include "suites/order/plan.h"
#include "suites/reports/report.h"
#include "suites/runners/runners.h"

static void fuzz_report(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtRedactor) redactor = pt_redactor_new(NULL);
    g_autoptr(PtReport) report = pt_report_load_bytes("r", input, &(PtReportOptions){redactor, .top = "/src"}, &error);
    pt_fuzz_check_refusal(report, error);
    if (!report)
        return;
    g_assert_cmpint(report->counts.failed + report->counts.flaky + report->counts.skipped, <=, report->counts.tests);

    g_autoptr(GBytes) stored = pt_part_encode(report->build, false);
    g_autoptr(PtBuild) again = pt_build_new();
    g_assert_true(pt_part_decode(g_bytes_get_data(stored, NULL), g_bytes_get_size(stored), again));
    g_assert_cmpuint(again->tests->len, ==, report->build->tests->len);
    for (guint i = 0; i < again->tests->len; i++) {
        const PtBuildTest *test = pt_build_test(again, i);
        g_assert_true(*test->name && g_utf8_validate(test->name, -1, NULL));
        g_assert_true(!test->message || g_utf8_validate(test->message, -1, NULL));
    }
}

static void ask_for_half(PtListing *listing)
{
    size_t count = pt_listing_count(listing);
    g_autofree uint32_t *chosen = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const PtListedTest *test = pt_listing_test(listing, i);
        g_assert_true(*test->id && !strchr(test->id, '\n'));
        if (pt_listing_match(listing, test->name, test->file, &chosen[i]) != PT_MATCH_NONE)
            g_assert_cmpuint(chosen[i], <, count);
        chosen[i] = (uint32_t)count - 1 - i;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    pt_listing_write(listing, chosen, (count + 1) / 2, out);
}

/* The first line names the runner. */
static void fuzz_listing(GBytes *input)
{
    PtSlice rest = pt_fuzz_slice(input);
    g_autofree char *runner = pt_fuzz_take(&rest, "\n");
    g_autoptr(GBytes) text = pt_fuzz_take_message(&rest);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtListing) listing = pt_listing_load(pt_runner_find(runner), pt_fuzz_write("listing", text), &error);
    pt_fuzz_check_refusal(listing, error);
    if (listing)
        ask_for_half(listing);
}

static void fuzz_plan(GBytes *input)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtPlan) plan = pt_plan_load(pt_fuzz_write("plan", input), &error);
    pt_fuzz_check_refusal(plan, error);
    if (!plan)
        return;
    g_autofree const char **ids = g_new(const char *, plan->tests->len + 1);
    for (guint i = 0; i < plan->tests->len; i++)
        ids[i] = pt_plan_test(plan, i)->id;
    g_autoptr(PtListing) listing =
        pt_listing_from_ids(plan->runner ? pt_runner_find(plan->runner) : NULL, ids, plan->tests->len);
    ask_for_half(listing);
}

PT_FUZZ(
    report, fuzz_report, NULL,
    "<![CDATA[|]]>|<!--|-->|<!DOCTYPE |&#x1b;|&#0;|&amp;|</testcase>|<testsuite>|<flakyFailure>|<skipped/>|/>|\\u0000|"
    "\\ud83d|null|1e308|-1|99999999999999999999|not ok |# SKIP|# Subtest: |Bail out!|    |\r|\xff\xfe",
    1500)
PT_FUZZ(listing, fuzz_listing, NULL, "::|[|(|$|/|.|\\|\r\n|\\u0000|\\n|null|    ", 4000)
PT_FUZZ(plan, fuzz_plan, NULL, "pytest|jest|ctest|maven|gradle|rspec|nextest|dotnet|1e308|-1|null| |::", 2000)
