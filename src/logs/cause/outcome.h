/* Reads from a log whether its job failed. The ranker assumes so, and nearly every long log holds some error. */
#pragma once

#include "logs/cause/places.h"

/* `best` is the first place. */
bool pt_survey_shows_failure(const PtSurvey *survey, const PtPlace *best);
