/* How likely a change is to induce a defect, why, and what would lower the risk. */
#pragma once

#include "changes/mine/mine.h"
#include "changes/risk/model.h"
#include "changes/risk/own.h"

typedef struct {
    const PtRiskModel *model;
    PtRiskRecipe recipe;
    double fix_threshold;
} PtRiskOptions;

typedef struct {
    char *path; /* any bytes */
    uint32_t added, deleted;
    float probability; /* of this file's part of the change, taken alone */
    PtFilePast past;
} PtRiskyFile;

/* Sentences hold paths, so they too may hold any bytes. */
typedef struct {
    PtChange change;
    uint32_t n_files; /* with none, nothing else is set */
    uint64_t added, deleted;

    float probability;
    float percentile;   /* 0 to 100: the recent commits that it is riskier than; NAN with too few of them */
    float defect_rate;  /* of this repository's settled commits, decayed; NAN with none */
    float own_share;    /* 0 to 1: how much of the repository's own model is used */
    uint32_t n_settled; /* commits that it was calibrated on */

    GPtrArray *reasons; /* sentences, the weightiest first */
    GPtrArray *advice;
    GArray *files; /* of PtRiskyFile, the riskiest first */

    bool bugfix;
    uint32_t similar_fixes, similar_fixes_gone_bad; /* settled fixes of about its size */
} PtRisk;

/* Mines what is new up to the change's base; the tip of `mining` is not used. NULL `options` are the defaults, with
 * the built-in model. */
PtRisk *pt_risk_assess(const PtRepo *repo, const PtMineOptions *mining, const PtChangeRequest *request,
                       const PtRiskOptions *options, GError **error);
void pt_risk_free(PtRisk *risk);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRisk, pt_risk_free)

/* `recipe` as it applies to `repo`: a shallow clone's history is too short of fixes to learn from. */
static inline PtRiskRecipe pt_risk_recipe_for(const PtRepo *repo, PtRiskRecipe recipe)
{
    if (repo->shallow && repo->shallow->len)
        recipe.learner = PT_RISK_LEARNER_BUILT_IN;
    return recipe;
}
