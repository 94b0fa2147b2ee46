/* A plan's tests as a table, or as their runner takes them. */
#pragma once

#include "base/output.h"
#include "suites/order/plan.h"

/* `chosen` holds indexes into the plan. */
void pt_plan_report_tests(const PtPlan *plan, const uint32_t *chosen, size_t count, PtOutput *out);
void pt_plan_write_for_runner(const PtPlan *plan, const uint32_t *chosen, size_t count, GString *out);

/* NAN in a plan that is not timed. `chosen` may be NULL for the first `count`. */
double pt_plan_seconds(const PtPlan *plan, const uint32_t *chosen, size_t count);
