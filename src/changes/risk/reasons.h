/* Puts a change's risk into plain words. */
#pragma once

#include "changes/risk/standard.h"

/* Adds the reasons and the advice to `risk`, which has all else. */
void pt_risk_explain(PtRisk *risk, const PtMined *mined, const PtRiskFeatures *features, const PtRiskModel *model,
                     const PtRiskStandard *standard);
