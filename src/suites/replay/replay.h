/* Orders each build of a history from the builds before it, as `tests order` would have, and scores that. */
#pragma once

#include "base/page/page.h"
#include "suites/order/ranker.h"
#include "suites/replay/corpus.h"

typedef enum {
    PT_ORDERING_PORTENT,
    PT_ORDERING_HEURISTIC,
    PT_ORDERING_RECENT,
    PT_ORDERING_RANDOM,
    PT_ORDERING_OPTIMAL,
    PT_ORDERING_COUNT
} PtOrdering;

enum {
    PT_REPLAY_BUDGETS = 100 /* one per percent of a build's time */
};

/* Sums over failing builds. */
typedef struct {
    double builds, apfd, apfdc, seconds_to_failure, share_to_failure;
} PtOrderScores;

typedef struct {
    PtOrderScores all, first; /* the second counts only tests that had never failed */
    /* By the least budget that would have run them. */
    double failures_caught[PT_REPLAY_BUDGETS], builds_caught[PT_REPLAY_BUDGETS];
} PtOrderingScores;

typedef struct {
    PtRanker *ranker; /* borrowed */
    PtOutput *orders; /* if set, gets a row for each test of each build */
    bool score;
    uint64_t seed;

    uint64_t builds, results, failures;
    uint64_t methods[PT_METHOD_COUNT]; /* builds that each ordered */
    PtOrderingScores orderings[PT_ORDERING_COUNT];
    double confident_caught, confident_time; /* sums, for --confidence 95% */
    double forecast_error, usual_error;      /* squared; the second for the recent share of failing builds */
} PtSuiteReplay;

/* Set the first four fields and zero the rest. `changes` and `table` are as in PtCorpusOptions. */
bool pt_suite_replay(PtSuiteReplay *replay, const char *path, const char *changes, const PtTableOptions *table,
                     GError **error);

/* `data` is a scored PtSuiteReplay. `page` may be NULL. */
void pt_suite_replay_report(const void *data, PtOutput *out, PtPage *page);
