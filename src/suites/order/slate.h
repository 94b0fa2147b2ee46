/* The tests of one build with their features, as known before it runs; and learning from its results. */
#pragma once

#include "suites/order/memory.h"

typedef struct {
    uint32_t test;  /* in the memory */
    float seconds;  /* expected; 1 for all if no test has a known duration */
    float expected; /* share of the failures, by the heuristic and the project's odds */
    float linked;   /* how often it began to fail when these files changed */
    float odds[PT_ODDS_TABLES];
    uint8_t buckets[PT_ODDS_TABLES];
    bool changed; /* its own file */
} PtSlateRow;

/* Reused from build to build. */
typedef struct {
    size_t count, capacity;
    PtSlateRow *rows;
    float (*features)[PT_TEST_FEATURE_COUNT];
    float build_features[PT_BUILD_FEATURE_COUNT];
    bool timed; /* any duration is known */
} PtSlate;

PtSlate *pt_slate_new(void);
void pt_slate_free(PtSlate *slate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSlate, pt_slate_free)

/* One row per test of `build`, in its order. Reads their names and files and the changed files, never a result. */
void pt_slate_fill(PtSlate *slate, PtSuiteMemory *memory, const PtBuild *build);

/* Teaches the memory the results of the build that `slate` was just filled from. */
void pt_slate_learn(const PtSlate *slate, PtSuiteMemory *memory, const PtBuild *build);

/* Reports round short tests down to nothing, yet each takes some time. */
#define PT_MIN_TEST_SECONDS 0.001F

static inline float pt_test_cost(const PtBuildTest *test)
{
    return test->seconds > PT_MIN_TEST_SECONDS ? MIN(test->seconds, 1e7F) : PT_MIN_TEST_SECONDS;
}

/* For slate.c and learning.c. */
void pt_tallies_fade(PtTallies *tallies, uint32_t failing_builds);

static inline uint32_t pt_record_failed_in(const PtTestRecord *record, uint32_t failing_builds)
{
    uint32_t age = failing_builds - record->failed_in_as_of;
    return age < PT_RECENT_FAILURES ? record->failed_in << age : 0;
}
