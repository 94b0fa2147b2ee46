/* The online learners OOB, UOB and ORB. */
#pragma once

#include "changes/risk/own.h"

/* The share of changes that ORB aims to flag. */
#define PT_FLAGGED_SHARE 0.4

/* Fills each change's log-odds, from the labels known before it. The learner flags a change above 0. */
void pt_online_margins(const PtChangeStream *stream, const PtRiskRecipe *recipe, float *margins);
