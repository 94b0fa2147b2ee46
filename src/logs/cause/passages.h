/* The kinds that a line gets from the passage that it stands in, and not from its own words. */
#pragma once

#include "logs/cause/survey.h"

/* Corrects the kinds, flags and indents of the survey's notes. */
void pt_survey_read_passages(PtSurvey *survey);
