/* How the ranking uses lessons. */
#pragma once

#include "logs/cause/features.h"
#include "logs/cause/lessons.h"

/* Adds the lines that were marked right to a shortlist, which stays in log order. */
void pt_cause_lessons_nominate(const PtCauseLessons *lessons, const PtSurvey *survey, PtMuteMatcher *muted,
                               GArray *candidates);

typedef enum {
    PT_REGARD_NONE,
    PT_REGARD_LIKED,     /* the line was marked right */
    PT_REGARD_CONFIRMED, /* so surely that it is a cause however plain it looks */
    PT_REGARD_REJECTED,  /* it was marked wrong in this very log */
} PtRegard;

/* Moves the model's `scores`, in log-odds, and fills `regards`. Both have one entry per candidate. */
void pt_cause_lessons_apply(const PtCauseLessons *lessons, const PtSurvey *survey, const GArray *candidates,
                            double *scores, PtRegard *regards);
