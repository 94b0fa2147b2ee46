/* A plan: the tests that exist now, in order, with all that cutting it into parts needs. */
#pragma once

#include "suites/order/ranker.h"
#include "suites/runners/runners.h"

typedef struct {
    const char *id; /* as its runner knows it */
    const char *reason;
    float probability;
    float share;   /* of the failures to expect */
    float seconds; /* expected; 1 for all in a plan that is not timed */
    bool always;   /* no subset may leave it out */
} PtPlannedTest;

/* Strings are kept in `strings`, and NULL where there is none. */
typedef struct {
    GArray *tests; /* of PtPlannedTest, the first to run first */
    const char *runner, *commit, *method;
    const char *budget, *confidence; /* as they were given when it was saved */
    const char *whole;               /* why no subset may be chosen */
    bool timed;
    float forecast;           /* the probability that any test fails */
    uint32_t matched, random; /* tests found in the history; names in it that seem to hold random values */
    uint32_t withheld;        /* tests that are left out, because their ids hold a secret */
    GStringChunk *strings;
} PtPlan;

PtPlan *pt_plan_new(void);
void pt_plan_free(PtPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPlan, pt_plan_free)

/* Lends a copy that lasts as long as the plan; NULL for NULL. */
const char *pt_plan_keep(PtPlan *plan, const char *text);

static inline PtPlannedTest *pt_plan_test(const PtPlan *plan, size_t index)
{
    return &g_array_index(plan->tests, PtPlannedTest, index);
}

/* Orders the tests of `listing` or, for NULL, those of the memory's latest builds. `changes` (may be NULL) holds the
 * changed paths. The memory must not learn or be saved afterwards. */
PtPlan *pt_plan_make(PtSuiteMemory *memory, PtRanker *ranker, PtListing *listing, const GPtrArray *changes);

/* Drops the tests that `listing` lacks, and puts those that only it has first. Returns how many differ. */
size_t pt_plan_refresh(PtPlan *plan, const PtListing *listing);

/* Moves out the tests whose ids hold a secret, so that the plan may be saved. Returns their ids. */
GPtrArray *pt_plan_withhold(PtPlan *plan, PtRedactor *redactor);

/* Puts tests that the plan lacks first, and into every subset. Sorts `ids`. */
void pt_plan_add_unplanned(PtPlan *plan, GPtrArray *ids);

/* Marks the tests whose id holds `pattern`, in which * and ? are wildcards, to run always. Returns how many. */
size_t pt_plan_require(PtPlan *plan, const char *pattern);

bool pt_plan_save(const PtPlan *plan, const char *path, GError **error);
PtPlan *pt_plan_load(const char *path, GError **error);
