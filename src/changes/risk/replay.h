/* What would have been said of each change of a stream when it was made, and how good that was. */
#pragma once

#include "changes/risk/own.h"
#include "learn/metrics.h"

typedef struct {
    double auc, g_mean, recall_at_20;
} PtRiskScores;

typedef struct {
    const PtChangeStream *stream;
    /* Per change. */
    float *risks, *lines_added;
    float *defect_rates, *trusts; /* of the model that scored it */
    uint32_t *labels;             /* as known at the end */
    bool *flagged;

    uint32_t n_scored; /* the oldest changes, whose waiting time has passed */
    uint32_t n_defects;
    PtRiskScores ours, baseline;
} PtRiskReplay;

/* Every change must be described. */
PtRiskReplay *pt_risk_replay_new(const PtChangeStream *stream, const PtRiskRecipe *recipe);
void pt_risk_replay_free(PtRiskReplay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRiskReplay, pt_risk_replay_free)

static inline PtScored pt_risk_replay_scored(const PtRiskReplay *replay, const float *scores)
{
    return (PtScored){scores, replay->labels, NULL, replay->n_scored};
}

static inline bool pt_risk_learner_is_online(PtRiskLearner learner)
{
    return learner >= PT_RISK_LEARNER_OOB;
}
