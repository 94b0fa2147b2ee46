/* What a repository's history sets a change against: its own model, and its recent commits. Kept in the store. */
#pragma once

#include "changes/risk/history.h"
#include "changes/risk/risk.h"

#define PT_RECENT_COMMITS 1000U

typedef struct {
    PtOwnModel *own;
    uint32_t n_recent;
    float recent_risks[PT_RECENT_COMMITS];
    float usual_pushes[PT_ABOUT_COUNT]; /* means over the recent commits */
    float usual_added;                  /* their median lines added */
} PtRiskStandard;

/* For the change that follows the last of `stream`. A store that cannot be used only costs time. */
PtRiskStandard *pt_risk_standard_get(const PtRepo *repo, const PtMineOptions *mining, const PtPast *past,
                                     PtChangeStream *stream, const PtRiskOptions *options);
void pt_risk_standard_free(PtRiskStandard *standard);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRiskStandard, pt_risk_standard_free)

/* Fills how far each matter moves a change's log-odds. */
void pt_risk_pushes(const PtRiskModel *model, const PtOwnModel *own, const float *values, const PtChangeTerms *terms,
                    float *pushes);
