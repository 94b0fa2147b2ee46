/* The words of commit messages, grouped by meaning. A few thousand labelled messages cannot teach each rare word for a
 * crash; they can teach what the group means. */
#pragma once

#include "base/slice.h"

typedef enum {
    PT_CONCEPT_NONE,
    PT_CONCEPT_FIX,
    PT_CONCEPT_DEFECT,
    PT_CONCEPT_REMEDY,
    PT_CONCEPT_CRASH,
    PT_CONCEPT_WRONG,
    PT_CONCEPT_FAILURE,
    PT_CONCEPT_PROPERLY,
    PT_CONCEPT_GUARD,
    PT_CONCEPT_CHECK,
    PT_CONCEPT_NEGATION,
    PT_CONCEPT_CONDITION,
    PT_CONCEPT_CAUSE,
    PT_CONCEPT_SHOULD,
    PT_CONCEPT_PAST,
    PT_CONCEPT_ABSENT,
    PT_CONCEPT_COSMETIC,
    PT_CONCEPT_DOCS,
    PT_CONCEPT_TESTS,
    PT_CONCEPT_BUILD,
    PT_CONCEPT_FEATURE,
    PT_CONCEPT_TIDY,
    PT_CONCEPT_REMOVAL,
    PT_CONCEPT_IMPROVE,
    PT_CONCEPT_UPKEEP,
    PT_CONCEPT_MERGE,
    PT_CONCEPT_CLOSE,
    PT_CONCEPT_COUNT
} PtConcept;

/* `word` is ASCII letters in any case. */
PtConcept pt_concept_of(PtSlice word);
