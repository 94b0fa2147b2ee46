#include "suites/order/cut.h"

#include "base/units.h"
#include "learn/sort.h"

#include <math.h>
#include <xxhash.h>

bool pt_cut_parse(PtCut *cut, const char *budget, const char *confidence, const char *shard, GError **error)
{
    *cut = (PtCut){NAN, NAN, .confidence = NAN};
    if (budget && !(strchr(budget, '%') ? pt_share_parse(budget, &cut->time_share, error)
                                        : pt_duration_parse(budget, &cut->seconds, error))) {
        g_prefix_error(error, "--budget: ");
        return false;
    }
    if (confidence && !pt_share_parse(confidence, &cut->confidence, error)) {
        g_prefix_error(error, "--confidence: ");
        return false;
    }
    if (shard && !pt_part_parse(shard, PT_MAX_SHARDS, &cut->shard, &cut->shards))
        return pt_fail(error, PT_ERROR_USAGE, "--shard takes I/N, with I from 1 to N and N at most %u, such as 2/4",
                       PT_MAX_SHARDS);
    return true;
}

const char *pt_cut_obstacle(const PtCut *cut, const PtPlan *plan)
{
    if (isnan(cut->seconds) && isnan(cut->time_share) && isnan(cut->confidence))
        return NULL;
    return plan->whole || plan->timed || isnan(cut->seconds) ? plan->whole : "the history has no durations";
}

/* The tests that must run come off the budget first. One too long for what is left gives way to later ones. */
static void choose(const PtCut *cut, const PtPlan *plan, bool *chosen)
{
    double total = 0, spent = 0, covered = 0;
    for (guint i = 0; i < plan->tests->len; i++) {
        const PtPlannedTest *test = pt_plan_test(plan, i);
        total += (double)test->seconds;
        spent += test->always ? (double)test->seconds : 0;
    }
    bool whole = pt_cut_obstacle(cut, plan);
    double budget = cut->time_share < 1 ? cut->time_share * total : cut->seconds;
    double confidence = cut->confidence < 1 ? cut->confidence : (double)NAN;
    bool any = false;
    for (guint i = 0; i < plan->tests->len; i++) {
        const PtPlannedTest *test = pt_plan_test(plan, i);
        chosen[i] = whole || test->always || !(covered >= confidence || spent + (double)test->seconds > budget);
        spent += chosen[i] && !test->always ? (double)test->seconds : 0;
        covered += chosen[i] ? (double)test->share : 0;
        any |= chosen[i];
    }
    chosen[0] |= !any; /* a run of nothing would pass */
}

/* The longest test goes to the shard with the least so far. */
static void keep_shard_by_time(const PtCut *cut, const PtPlan *plan, bool *chosen)
{
    g_autofree PtKeyed *longest = g_new(PtKeyed, plan->tests->len);
    size_t count = 0;
    for (guint i = 0; i < plan->tests->len; i++)
        if (chosen[i])
            longest[count++] = (PtKeyed){pt_float_key(-pt_plan_test(plan, i)->seconds), i};
    pt_sort_keyed(longest, count);
    double loads[PT_MAX_SHARDS] = {0};
    for (size_t i = 0; i < count; i++) {
        unsigned lightest = 0;
        for (unsigned shard = 1; shard < cut->shards; shard++)
            lightest = loads[shard] < loads[lightest] ? shard : lightest;
        loads[lightest] += (double)pt_plan_test(plan, longest[i].payload)->seconds;
        chosen[longest[i].payload] = lightest + 1 == cut->shard;
    }
}

static void keep_shard_by_name(const PtCut *cut, const PtPlan *plan, bool *chosen)
{
    for (guint i = 0; i < plan->tests->len; i++) {
        const char *id = pt_plan_test(plan, i)->id;
        chosen[i] &= XXH3_64bits(id, strlen(id)) % cut->shards + 1 == cut->shard;
    }
}

GArray *pt_cut_apply(const PtCut *cut, const PtPlan *plan)
{
    g_autofree bool *chosen = g_new0(bool, plan->tests->len + 1);
    choose(cut, plan, chosen);
    for (guint i = 0; cut->rest && i < plan->tests->len; i++)
        chosen[i] = !chosen[i];
    if (cut->shards)
        (cut->by_name ? keep_shard_by_name : keep_shard_by_time)(cut, plan, chosen);
    GArray *indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < plan->tests->len; i++)
        if (chosen[i])
            g_array_append_val(indexes, i);
    return indexes;
}
