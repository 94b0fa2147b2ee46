/* Writes a risk and a replay, for people and for programs. */
#pragma once

#include "base/page/page.h"
#include "changes/risk/replay.h"
#include "changes/risk/risk.h"

void pt_risk_write(const PtRisk *risk, const PtRepo *repo, PtOutput *out);

/* The figures beside the baseline's. */
void pt_risk_replay_write_summary(const PtRiskReplay *replay, PtOutput *out);
/* A row per change. `repo` and `mined` are NULL for a table. */
void pt_risk_replay_write_changes(const PtRiskReplay *replay, const PtRepo *repo, const PtMined *mined, PtOutput *out);
void pt_risk_replay_draw(const PtRiskReplay *replay, PtPage *page);
