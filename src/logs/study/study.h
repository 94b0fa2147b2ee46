/* A search for a job's best log model. Its runs are split in time order: the first half is fitted, the next fifth sets
 * thresholds and ranks the trials, and the rest is only ever scored. */
#pragma once

#include "logs/study/scores.h"

#define PT_STUDY_LEAST_RUNS 30
#define PT_STUDY_LAST_RUNS 1000

typedef struct {
    PtMenu menu;
    PtSearchMethod method;
    unsigned trials;
    PtContentOptions content;
    double false_alarms;
    bool defer_tests; /* a trial has no forecasts of the test runs until pt_study_test */
} PtStudyOptions;

typedef struct {
    char *name;
    PtRecipe recipe;       /* no family in a baseline */
    PtContentModel *model; /* NULL in a baseline */
    PtForecasts search, test;
    double training_seconds, prediction_seconds;
    size_t training_bytes, model_bytes;
} PtEntrant;

enum {
    PT_ENTRANT_BUILT_IN,
    PT_ENTRANT_LAST_RUN,
    PT_BASELINE_COUNT,
};

typedef struct {
    PtStudyRuns all, fit, search, test;
    PtCheckpoints checkpoints;
    GPtrArray *entrants; /* PtEntrant: the baselines, then the trials, best first by mean MCC on the search runs */
    GPtrArray *skipped;  /* a message for each trial that could not be fitted */
} PtStudy;

/* A study with the baselines alone. It borrows `runs`. Too few runs, or too few of one outcome, is PT_ERROR_INPUT. */
PtStudy *pt_study_new(PtStudyRuns runs, GError **error);
void pt_study_free(PtStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtStudy, pt_study_free)

/* Adds at least one trial, or fails. */
bool pt_study_search(PtStudy *study, const PtStudyOptions *options, GError **error);

void pt_study_test(const PtStudy *study, PtEntrant *trial, unsigned threads);
