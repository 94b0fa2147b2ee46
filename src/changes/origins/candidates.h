/* The commits that a change's clues point at, each described for the ranker. */
#pragma once

#include "changes/mine/drafts.h"
#include "changes/mine/mined.h"

enum {
    PT_MAX_CANDIDATES = 12,
    PT_CANDIDATE_FEATURES = 48
};

typedef struct {
    uint32_t commit;
    float features[PT_CANDIDATE_FEATURES];
} PtCandidateRow;

typedef struct PtCandidates PtCandidates;

PtCandidates *pt_candidates_new(const PtMined *mined);
void pt_candidates_free(PtCandidates *candidates);

void pt_candidates_begin(PtCandidates *candidates, const PtDraft *draft);
/* `source` made the old version, whose origins are `runs` (NULL with no clues). Fills the change's touched lines. */
void pt_candidates_add_file(PtCandidates *candidates, PtDraftFile *file, uint32_t source, const GArray *runs);
/* Returns how many rows it filled. */
size_t pt_candidates_describe(PtCandidates *candidates, PtCandidateRow rows[PT_MAX_CANDIDATES]);
