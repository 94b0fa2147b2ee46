#include "suites/order/plan_report.h"

#include <math.h>

void pt_plan_report_tests(const PtPlan *plan, const uint32_t *chosen, size_t count, PtOutput *out)
{
    pt_output_table(out, "tests", PT_NAMES("test", "probability", "duration", "always", "reason"));
    for (size_t i = 0; i < count; i++) {
        const PtPlannedTest *test = pt_plan_test(plan, chosen[i]);
        pt_output_text(out, test->id);
        pt_output_share(out, (double)test->probability);
        pt_output_duration(out, pt_plan_seconds(plan, &chosen[i], 1));
        pt_output_bool(out, test->always);
        pt_output_text(out, test->reason);
    }
}

void pt_plan_write_for_runner(const PtPlan *plan, const uint32_t *chosen, size_t count, GString *out)
{
    g_autofree const char **ids = g_new(const char *, plan->tests->len);
    for (guint i = 0; i < plan->tests->len; i++)
        ids[i] = pt_plan_test(plan, i)->id;
    g_autoptr(PtListing) listing =
        pt_listing_from_ids(plan->runner ? pt_runner_find(plan->runner) : NULL, ids, plan->tests->len);
    pt_listing_write(listing, chosen, count, out);
}

double pt_plan_seconds(const PtPlan *plan, const uint32_t *chosen, size_t count)
{
    double seconds = plan->timed ? 0 : NAN;
    for (size_t i = 0; i < count; i++)
        seconds += (double)pt_plan_test(plan, chosen ? chosen[i] : i)->seconds;
    return seconds;
}
