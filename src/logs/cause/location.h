/* The source file and line that a message names. */
#pragma once

#include "logs/cause/places.h"

/* Returns the file as the log spells it, owned by the caller, or NULL. The project's own code is preferred to
 * libraries, and the innermost frame to its callers. */
char *pt_place_locate(const PtSurvey *survey, const PtPlace *place, unsigned *line);

/* The same for one line alone. */
char *pt_text_locate(const char *text, unsigned *line);
