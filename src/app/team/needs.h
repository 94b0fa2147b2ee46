/* What a command needs of the team's store. A field left NULL or 0 asks for nothing. */
#pragma once

#include "logs/runs/run.h"

typedef enum {
    PT_NEED_RUNS = 1 << 0,      /* those that `runs` matches, with their causes */
    PT_NEED_LOGS = 1 << 1,      /* their steps, logs and deliveries */
    PT_NEED_SUMMARIES = 1 << 2, /* their summaries, and their jobs' stored memories */
    PT_NEED_PAST = 1 << 3,      /* the first one's memory as it was then, its other tries, the default branch's run */
    PT_NEED_MEMORY = 1 << 4,    /* what judges a new run of `runs.job` in `lineage`; the run `runs.run`, whole */
    PT_NEED_LEGS = 1 << 5,      /* the runs of `runs.job` and of its legs */
    PT_NEED_CAUSE = 1 << 6,     /* the failures whose first cause is `signature`, and their reruns */
    PT_NEED_TESTS = 1 << 7,     /* the test memory of `lineage` */
    PT_NEED_TEST_RESULTS = 1 << 8, /* what tells which tests failed in `runs.run` or `runs.commit`, and why */
    PT_NEED_FLAKY = 1 << 9,        /* the evidence of flaky tests */
    PT_NEED_DEFECTS = 1 << 10,     /* the reports, their index and their models */
    PT_NEED_COMMITS = 1 << 11,     /* the mined history `scope`, unless the mirror has one */
    PT_NEED_IMPORTS = 1 << 12,     /* what `logs import URL` need not ask for again */
    PT_NEED_ONE = 1 << 13,         /* logs of only the first of `runs` */
    PT_NEED_SIMILAR = 1 << 14,     /* the reports that are like `report` */
    PT_NEED_MODELS = 1 << 15,      /* every job's own model */
} PtNeed;

/* Mutes and aliases always come. */
typedef struct {
    PtNeed what;
    PtRunFilter runs; /* its project is the team's */
    const char *lineage;
    const char *base; /* with PT_NEED_PAST: the commit that the run's change started from */
    const char *scope;
    uint64_t signature;
    struct {
        const char *id; /* of a stored one; else it is new */
        const char *title, *text;
        double created;
    } report;
} PtNeeds;

/* For pt_runs_find with this filter, and `more` of the run that it finds. */
static inline PtNeeds pt_needs_of_run(const PtRunFilter *filter, PtNeed more)
{
    PtNeeds needs = {PT_NEED_RUNS | PT_NEED_ONE | more, .runs = *filter};
    needs.runs.limit = filter->run ? 0 : 1;
    return needs;
}
