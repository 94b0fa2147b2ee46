/* What the way a job ended says of its run. */
#pragma once

#include "app/watch/frame.h"
#include "logs/runs/outcome.h"

/* `stated` is the outcome that the user gave, or PT_OUTCOME_UNKNOWN. */
PtOutcome pt_job_end_outcome(const PtJobEnd *end, bool has_command, PtOutcome stated);
