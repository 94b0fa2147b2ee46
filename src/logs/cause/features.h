/* The second stage's input: a shortlist of a survey's notes, each described with its surroundings. */
#pragma once

#include "logs/cause/span.h"
#include "logs/memory/mutes.h"

typedef struct {
    uint32_t note;
    PtSpan span;
} PtCandidate;

/* PtCandidate values, in log order. `muted` may be NULL. */
GArray *pt_cause_shortlist(const PtSurvey *survey, PtMuteMatcher *muted);

enum {
    PT_CAUSE_FEATURES = 193
};

/* Returns one row of PT_CAUSE_FEATURES numbers per candidate, owned by the caller. */
float *pt_cause_features(const PtSurvey *survey, const GArray *candidates);

/* Per feature, as PtFitOptions.monotone. */
void pt_cause_feature_trends(int8_t trends[PT_CAUSE_FEATURES]);
