/* Searches over candidates, and scores each trial on the same folds with the pipeline that `model train` saves. */
#pragma once

#include "learn/compare/candidates.h"
#include "learn/compare/scores.h"
#include "learn/splits.h"
#include "learn/tabular/pipeline.h"

typedef struct {
    const PtExamples *examples;
    const GPtrArray *sources; /* from pt_sources_load; never scored */
    const PtFolds *folds;     /* of the table's rows */
    const PtModelCandidates *candidates;
    PtSearchMethod method;
    unsigned trials; /* 0 for four per candidate, or a whole listed grid */
    PtScoreKind metric;
    uint64_t seed;
    unsigned threads;
} PtComparison;

typedef struct {
    const PtLearner *learner; /* NULL for the baseline, which always says the commonest class */
    const PtResampler *resampler;
    char *params;
    const PtTransfer *transfer; /* or NULL */
    unsigned trial;             /* from 1, in the order tried */
    PtScores means;
    double by_fold[PT_MAX_FOLDS]; /* of the comparison's metric */
} PtEntry;

/* Returns a PtEntry per trial and one for the baseline, best first. Shows a progress bar. */
GPtrArray *pt_comparison_run(const PtComparison *comparison, GError **error);

/* Lends the best entry that is a model. */
const PtEntry *pt_comparison_winner(const GPtrArray *entries);
