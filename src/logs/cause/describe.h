/* Turns ranked places into causes that outlive the log. */
#pragma once

#include "logs/cause/cause.h"
#include "logs/cause/places.h"

/* `places` holds PtPlace values. The result is owned by the caller. */
PtCauses *pt_causes_describe(const PtSurvey *survey, const GArray *places);
