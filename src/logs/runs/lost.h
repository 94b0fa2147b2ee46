/* Runs whose runner vanished while it streamed them. */
#pragma once

#include "logs/runs/run.h"

/* Ends each step that was last heard of before `silent_since`, at the time it was. Its run keeps its log, has no
 * outcome and teaches nothing, until the runner sends a fuller record. Returns those runs, as PtRun pointers. */
GPtrArray *pt_runs_close_lost(PtStore *store, const char *project, int64_t silent_since, GError **error);
