/* The names in a change: its files, folders and file types, and the words of its message. They mean something only
 * within one repository, so only its own model learns them. */
#pragma once

#include "changes/mine/mined.h"
#include "learn/linear.h"

#define PT_TERM_BITS 15
#define PT_MAX_TERMS 128

typedef enum {
    PT_TERMS_PATHS,
    PT_TERMS_SUBJECT,
    PT_TERMS_BODY,
    PT_TERMS_GROUP_COUNT
} PtTermGroup;

/* Hashed. All zeros is no terms. */
typedef struct {
    uint16_t columns[PT_MAX_TERMS];
    uint8_t ends[PT_TERMS_GROUP_COUNT];
} PtChangeTerms;

void pt_change_terms(PtChangeTerms *terms, const PtMined *mined, const PtCommitView *view);

/* A logistic model of what `terms` add to `margins`; both have an entry for each of `rows`, which lends its labels and
 * weights. */
PtLinear *pt_terms_fit(const PtChangeTerms *terms, const float *margins, const PtDataset *rows);

float pt_terms_group_margin(const PtLinear *linear, const PtChangeTerms *terms, PtTermGroup group);
float pt_terms_margin(const PtLinear *linear, const PtChangeTerms *terms);
