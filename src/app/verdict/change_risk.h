#pragma once

#include "app/verdict/verdict.h"

/* The risk of the run's change, or NULL where it is unknown or would take long: in a long history that the store has
 * not mined yet, or in a clone that would have to download. */
PtRisk *pt_verdict_assess_risk(PtStore *store, const PtVerdict *verdict, const PtVerdictOptions *options);
