/* A job's own model: how it wins its place, and how it loses it. */
#pragma once

#include "logs/study/study.h"

/* Credit is what a model has left to lose. It serves while that is above 0. */
#define PT_FIRST_CREDIT 100

typedef struct {
    PtContentModel *content;
    float threshold;
    bool alone; /* otherwise the built-in model alerts too */
} PtJobModel;

void pt_job_model_free(PtJobModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtJobModel, pt_job_model_free)

/* A model file of the kind "job". */
GBytes *pt_job_model_encode(const PtJobModel *model);
PtJobModel *pt_job_model_decode(GBytes *bytes, GError **error);

/* The search that `logs train` runs unless told otherwise. It needs no optional library. */
#define PT_TRAIN_CLASSIFIERS "forest,boosting,logistic"
#define PT_TRAIN_TOKENIZERS "word,line"
#define PT_TRAIN_TRIALS 6

typedef struct {
    const char *name; /* of the trial; the study owns it */
    bool alone;
    PtAlertScore own, built_in; /* on the test runs */
    PtInterval gain;            /* in early MCC */
} PtContest;

/* False if the built-in model made too few mistakes on the test runs for any model to win, so a search is wasted. */
bool pt_contest_is_open(const PtStudy *study);

/* Picks one challenger on the search runs, and tries it on the test runs. If it wins, takes its model from `study`
 * and returns it; otherwise NULL. */
PtJobModel *pt_contest_hold(PtStudy *study, const PtStudyOptions *options, PtContest *contest);

/* The credit after one more run: `served` is the alert that was raised, `built_in` the one without it. */
int pt_credit_after(int credit, bool failed, uint64_t lines, PtMoment served, PtMoment built_in);
