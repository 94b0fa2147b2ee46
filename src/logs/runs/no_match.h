/* What to tell someone who asked for a run that is not stored. */
#pragma once

#include "logs/runs/run.h"

/* Sets `error` to PT_ERROR_NOT_FOUND, with the likeliest remedy. */
void pt_runs_explain_none(PtStore *store, const PtRunFilter *filter, GError **error);
