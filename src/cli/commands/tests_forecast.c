#include "cli/planning.h"
#include "learn/sort.h"
#include "suites/order/plan_report.h"

enum {
    LIKELIEST = 5
};

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtRanker) ranker = pt_call_ranker(call, error);
    g_autoptr(PtPlan) plan = ranker ? pt_call_plan(call, ranker, error) : NULL;
    if (!plan)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_share(pt_output_field(out, "probability"), (double)plan->forecast);
    pt_output_int(pt_output_field(out, "listed"), plan->tests->len);
    pt_output_int(pt_output_field(out, "matched"), plan->matched);
    if (plan->whole)
        pt_cli_warn("this is a rough guess, because %s", plan->whole);
    if (pt_call_format(call) == PT_FORMAT_CSV)
        return pt_output_finish(out, error);

    g_autofree PtKeyed *ranked = g_new(PtKeyed, plan->tests->len);
    for (guint i = 0; i < plan->tests->len; i++)
        ranked[i] = (PtKeyed){pt_float_key(-pt_plan_test(plan, i)->share), i};
    pt_sort_keyed(ranked, plan->tests->len);
    uint32_t likeliest[LIKELIEST];
    size_t count = MIN(plan->tests->len, LIKELIEST);
    for (size_t i = 0; i < count; i++)
        likeliest[i] = ranked[i].payload;
    pt_output_note(out, "Likeliest to fail:");
    pt_plan_report_tests(plan, likeliest, count, out);
    return pt_output_finish(out, error);
}

static const PtOption options[] = {PT_PLANNING_OPTIONS, {0}};

const PtCommand pt_command_tests_forecast = {
    .name = "tests forecast",
    .summary = "Give the probability that any test fails on this change",
    .description = "Weighs recent builds, the tests that are failing or new, and the changed files. Without --tests, "
                   "the suite is the tests of the latest builds.",
    .topic = PT_TOPIC_TESTS,
    .takes = PT_PLANNING_TAKES,
    .options = options,
    .in_job_path = true,
    .run = run,
};
