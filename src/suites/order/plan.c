#include "suites/order/plan.h"

#include "base/compare.h"

#include <math.h>

PtPlan *pt_plan_new(void)
{
    PtPlan *plan = g_new0(PtPlan, 1);
    plan->tests = g_array_new(FALSE, TRUE, sizeof(PtPlannedTest));
    plan->strings = g_string_chunk_new(1 << 16);
    return plan;
}

void pt_plan_free(PtPlan *plan)
{
    if (!plan)
        return;
    g_array_unref(plan->tests);
    g_string_chunk_free(plan->strings);
    g_free(plan);
}

const char *pt_plan_keep(PtPlan *plan, const char *text)
{
    return text ? g_string_chunk_insert(plan->strings, text) : NULL;
}

void pt_plan_add_unplanned(PtPlan *plan, GPtrArray *ids)
{
    double seconds = 0;
    for (guint i = 0; i < plan->tests->len; i++)
        seconds += (double)pt_plan_test(plan, i)->seconds;
    float usual = plan->tests->len ? (float)(seconds / plan->tests->len) : 1;
    g_ptr_array_sort(ids, pt_compare_texts); /* runners need not list them in one order */
    g_autofree PtPlannedTest *added = g_new(PtPlannedTest, ids->len);
    for (guint i = 0; i < ids->len; i++)
        added[i] = (PtPlannedTest){pt_plan_keep(plan, ids->pdata[i]), "not in the plan", NAN, 0, usual, true};
    g_array_prepend_vals(plan->tests, added, ids->len);
}

size_t pt_plan_refresh(PtPlan *plan, const PtListing *listing)
{
    g_autoptr(GHashTable) unplanned = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < pt_listing_count(listing); i++)
        g_hash_table_add(unplanned, (gpointer)pt_listing_test(listing, i)->id);
    guint planned = plan->tests->len, kept = 0;
    for (guint i = 0; i < planned; i++)
        if (g_hash_table_remove(unplanned, pt_plan_test(plan, i)->id))
            *pt_plan_test(plan, kept++) = *pt_plan_test(plan, i);
    g_array_set_size(plan->tests, kept);

    g_autoptr(GPtrArray) added = g_ptr_array_new();
    GHashTableIter each;
    gpointer id;
    for (g_hash_table_iter_init(&each, unplanned); g_hash_table_iter_next(&each, &id, NULL);)
        g_ptr_array_add(added, id);
    pt_plan_add_unplanned(plan, added);
    return added->len - MIN(added->len, plan->withheld) + planned - kept;
}

GPtrArray *pt_plan_withhold(PtPlan *plan, PtRedactor *redactor)
{
    GPtrArray *ids = g_ptr_array_new();
    guint kept = 0;
    for (guint i = 0; i < plan->tests->len; i++) {
        const PtPlannedTest *test = pt_plan_test(plan, i);
        g_autofree char *redacted = pt_redact(redactor, test->id, -1);
        if (g_str_equal(redacted, test->id))
            *pt_plan_test(plan, kept++) = *test;
        else
            g_ptr_array_add(ids, (gpointer)test->id);
    }
    g_array_set_size(plan->tests, kept);
    plan->withheld = ids->len;
    return ids;
}

size_t pt_plan_require(PtPlan *plan, const char *pattern)
{
    g_autofree char *anywhere = g_strconcat("*", pattern, "*", NULL);
    g_autoptr(GPatternSpec) glob = g_pattern_spec_new(anywhere);
    size_t count = 0;
    for (guint i = 0; i < plan->tests->len; i++) {
        PtPlannedTest *test = pt_plan_test(plan, i);
        if (!g_pattern_spec_match_string(glob, test->id))
            continue;
        count++;
        if (test->always)
            continue;
        g_autofree char *reason = g_strconcat("must run; ", test->reason, NULL);
        test->reason = pt_plan_keep(plan, reason);
        test->always = true;
    }
    return count;
}
