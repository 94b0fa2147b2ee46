/* Joins a runner's listing to the memory and ranks it. One listed test may stand for many rows of the slate. */
#include "suites/order/plan.h"
#include "suites/order/reasons.h"

#include <math.h>

enum {
    CURRENT_BUILDS = 20 /* with no listing, the tests of this many builds count as existing */
};

/* A listed test, and how the memory knows it. */
typedef struct {
    const char *id;
    PtMatch match;
    uint32_t last_build; /* parts that did not run in it have gone */
    uint32_t lead;       /* the row that is likeliest to fail */
    float share, seconds;
    bool always;
} Unit;

typedef struct {
    PtSuiteMemory *memory;
    PtBuild *build;  /* its tests are the slate's rows */
    GArray *units;   /* of Unit */
    GArray *unit_of; /* per row */
} Joining;

static Unit *unit_at(const Joining *joining, size_t index)
{
    return &g_array_index(joining->units, Unit, index);
}

static void add_row(const Joining *joining, const char *name, const char *file, uint32_t unit)
{
    PtBuildTest test = {.name = name, .file = file};
    g_array_append_val(joining->build->tests, test);
    g_array_append_val(joining->unit_of, unit);
}

static void join_current(const Joining *joining)
{
    const PtSuiteMemory *memory = joining->memory;
    for (uint32_t i = 0; i < memory->tests->len; i++) {
        const PtKnownTest *test = pt_known_test(memory, i);
        uint32_t within = pt_suite_memory_is_random(memory, test) ? 1 : CURRENT_BUILDS;
        if (!test->past.last_build || test->past.last_build + within <= memory->past.builds)
            continue;
        add_row(joining, test->name, test->file, joining->units->len);
        g_array_append_vals(joining->units, &(Unit){.id = test->name, .match = PT_MATCH_SAME}, 1);
    }
}

/* A report often names only a class, where the listing knows the file. */
static void adopt_file(PtKnownTest *test, const char *file, PtKnownTest *previous)
{
    if (!file)
        return;
    if (g_strcmp0(file, previous->file) != 0) {
        previous->file = file;
        previous->path = pt_path_keys(file);
    }
    test->file = previous->file;
    test->path = previous->path;
}

static void join_listing(const Joining *joining, PtListing *listing)
{
    const PtSuiteMemory *memory = joining->memory;
    g_array_set_size(joining->units, (guint)pt_listing_count(listing));
    g_autofree PtMatch *matches = g_new0(PtMatch, memory->tests->len);
    g_autofree uint32_t *listed = g_new0(uint32_t, memory->tests->len);
    for (uint32_t i = 0; i < memory->tests->len; i++) {
        const PtKnownTest *test = pt_known_test(memory, i);
        if (!test->past.last_build || !(matches[i] = pt_listing_match(listing, test->name, test->file, &listed[i])))
            continue;
        Unit *unit = unit_at(joining, listed[i]);
        if (test->past.last_build > unit->last_build ||
            (test->past.last_build == unit->last_build && matches[i] == PT_MATCH_SAME)) {
            unit->match = matches[i];
            unit->last_build = test->past.last_build;
        }
    }
    PtKnownTest previous = {0};
    for (uint32_t i = 0; i < memory->tests->len; i++) {
        PtKnownTest *test = pt_known_test(memory, i);
        const Unit *unit = unit_at(joining, listed[i]);
        if (!matches[i] || matches[i] != unit->match || test->past.last_build != unit->last_build)
            continue;
        adopt_file(test, pt_listing_test(listing, listed[i])->file, &previous);
        add_row(joining, test->name, test->file, listed[i]);
    }
    for (uint32_t i = 0; i < joining->units->len; i++) {
        const PtListedTest *test = pt_listing_test(listing, i);
        unit_at(joining, i)->id = test->id;
        if (!unit_at(joining, i)->match)
            add_row(joining, test->name, test->file, i);
    }
}

static void sum_rows(const Joining *joining, const PtSlate *slate, const float *shares)
{
    for (uint32_t row = 0; row < slate->count; row++) {
        Unit *unit = unit_at(joining, g_array_index(joining->unit_of, uint32_t, row));
        if (unit->seconds == 0 || shares[row] > shares[unit->lead])
            unit->lead = row;
        unit->share += shares[row];
        unit->seconds += slate->rows[row].seconds;
        unit->always |= !unit->match || slate->rows[row].changed;
    }
}

static void add_in_order(PtPlan *plan, const Joining *joining, const PtSlate *slate)
{
    guint count = joining->units->len;
    g_autofree float *priorities = g_new(float, count);
    g_autofree uint32_t *ties = g_new(uint32_t, count);
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (guint i = 0; i < count; i++) {
        const Unit *unit = unit_at(joining, i);
        priorities[i] = unit->share / unit->seconds;
        ties[i] = (uint32_t)pt_known_test(joining->memory, slate->rows[unit->lead].test)->key;
        plan->matched += unit->match != PT_MATCH_NONE;
    }
    pt_order_by_priority(priorities, ties, count, order);
    float failures = pt_expected_failures(joining->memory, slate->count);
    g_autoptr(GString) reason = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        const Unit *unit = unit_at(joining, order[i]);
        pt_order_reason(reason, joining->memory, slate, unit->lead);
        PtPlannedTest test = {.id = pt_plan_keep(plan, unit->id),
                              .reason = g_string_chunk_insert_const(plan->strings, reason->str),
                              .probability = plan->forecast * MIN(failures * unit->share, 1),
                              .share = unit->share,
                              .seconds = unit->seconds,
                              .always = unit->always};
        g_array_append_val(plan->tests, test);
    }
}

PtPlan *pt_plan_make(PtSuiteMemory *memory, PtRanker *ranker, PtListing *listing, const GPtrArray *changes)
{
    g_autoptr(PtBuild) build = pt_build_new();
    g_autoptr(GArray) units = g_array_new(FALSE, TRUE, sizeof(Unit));
    g_autoptr(GArray) unit_of = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    Joining joining = {memory, build, units, unit_of};
    PtPlan *plan = pt_plan_new();
    for (uint32_t i = 0; i < memory->tests->len; i++)
        plan->random += pt_known_test(memory, i)->past.last_build == memory->past.builds &&
                        pt_suite_memory_is_random(memory, pt_known_test(memory, i));
    if (listing)
        join_listing(&joining, listing);
    else
        join_current(&joining);
    for (guint i = 0; changes && i < changes->len; i++)
        pt_build_add_change(build, changes->pdata[i]);

    g_autoptr(PtSlate) slate = pt_slate_new();
    pt_slate_fill(slate, memory, build);
    g_autofree float *shares = g_new(float, slate->count);
    pt_ranker_shares(ranker, memory, slate, shares);
    sum_rows(&joining, slate, shares);
    plan->method = pt_order_method_name(ranker->method);
    plan->forecast = pt_ranker_forecast(ranker, memory, slate);
    plan->timed = slate->timed;
    add_in_order(plan, &joining, slate);
    if (plan->matched == 0)
        plan->whole = memory->past.builds ? "no listed test is in the history" : "there is no history yet";
    return plan;
}
