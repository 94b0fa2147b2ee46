/* What the bugfix model sees of a commit: hashed n-grams, then a few dense signs. */
#pragma once

#include "changes/fixes/concepts.h"
#include "changes/fixes/fixes.h"
#include "learn/dataset.h"

#define PT_FIX_HASH_BITS 17
#define PT_FIX_MAX_NGRAMS 3072

enum {
    PT_SIGN_IN_SUBJECT = 0, /* these three: one per concept */
    PT_SIGN_IN_BODY = PT_CONCEPT_COUNT,
    PT_SIGN_FIRST_WORD = 2 * PT_CONCEPT_COUNT,
    PT_SIGN_COSMETIC_FIX = 3 * PT_CONCEPT_COUNT, /* "fix a typo": in the subject, then in the body */
    PT_SIGN_SUBJECT_LENGTH = PT_SIGN_COSMETIC_FIX + 2,
    PT_SIGN_BODY_LENGTH,
    PT_SIGN_WORK_ITEM,
    PT_SIGN_FIXED_WORK_ITEM,
    PT_SIGN_ANY_FIX,
    PT_SIGN_ANY_DEFECT,
    PT_SIGN_MERGE,
    PT_SIGN_EARLIER_MARGIN, /* left 0, for a stage to hand its margin to the next */
    PT_SIGN_COUNT
};

#define PT_FIX_FEATURES ((1U << PT_FIX_HASH_BITS) + PT_SIGN_COUNT)

/* A sparse row whose last PT_SIGN_COUNT entries are the signs. */
typedef struct {
    uint32_t columns[PT_FIX_MAX_NGRAMS + PT_SIGN_COUNT];
    float values[PT_FIX_MAX_NGRAMS + PT_SIGN_COUNT];
    uint32_t n_ngrams;
    PtAuthorWord word;
} PtFixFeatures;

void pt_fix_features(PtFixFeatures *features, const PtFixInput *input);

static inline PtRow pt_fix_row(const PtFixFeatures *features)
{
    return (PtRow){features->values, features->columns, features->n_ngrams + PT_SIGN_COUNT};
}

static inline PtRow pt_fix_signs(const PtFixFeatures *features)
{
    return pt_row_dense(features->values + features->n_ngrams, PT_SIGN_COUNT);
}

void pt_fix_set_earlier_margin(PtFixFeatures *features, float margin);

/* Files, and lines added, deleted and changed, on a log scale. Returns false if the input lacks them. */
#define PT_FIX_SHAPE_COUNT 5
bool pt_fix_shape(const PtFixInput *input, float shape[PT_FIX_SHAPE_COUNT]);
