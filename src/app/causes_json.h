#pragma once

#include "base/output.h"
#include "logs/cause/cause.h"

/* An array with an object for each cause, best first. */
json_t *pt_causes_to_json(const PtCauses *causes);
