/* Ranks the places of a survey. */
#pragma once

#include "logs/cause/model_parts.h"
#include "logs/cause/regard.h"

typedef struct {
    uint32_t key; /* a note */
    PtSpan span;
    double share; /* of the model's belief */
    double odds;  /* the log-odds that the key line is a cause, whatever its rivals are */
    PtRegard regard;
} PtPlace;

/* At most `limit` PtPlace values that stand out, best first. They neither overlap nor repeat each other.
 * `lessons` may be NULL. */
GArray *pt_cause_places(const PtSurvey *survey, const PtCauseModel *model, PtMuteMatcher *muted,
                        const PtCauseLessons *lessons, size_t limit);

/* Whether the CI system says, within a few lines, that the step failed. */
bool pt_place_ends_failed_step(const PtSurvey *survey, const PtPlace *place);
