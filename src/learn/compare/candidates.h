/* What a comparison tries: learners with resamplers, each pair with a space of settings. */
#pragma once

#include "learn/resample.h"
#include "learn/search.h"
#include "learn/transfer/transfer.h"

typedef struct {
    const PtLearner *learner;
    const PtResampler *resampler;
    char *member_params;        /* settings of a vote's members, which are never searched */
    const PtTransfer *transfer; /* NULL to learn from the table alone */
    PtParamSpec *specs;         /* with a transfer method, its settings and the learner's */
} PtModelCandidate;

typedef struct {
    GArray *pairs;     /* of PtModelCandidate */
    GPtrArray *spaces; /* a PtSpace for each */
} PtModelCandidates;

/* Each list ends with NULL, and each entry may hold several items. Names may be "all", and an empty list of them gives
 * the defaults. A setting goes to every learner that has it or, as "LEARNER.SETTING=…", to one.
 * `transfers` is NULL without sources. Each method joins the learners that it can train, or else its own. */
PtModelCandidates *pt_model_candidates_new(const char *const *learners, const char *const *resamplers,
                                           const char *const *transfers, const char *const *settings, GError **error);
void pt_model_candidates_free(PtModelCandidates *candidates);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtModelCandidates, pt_model_candidates_free)
