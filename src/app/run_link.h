/* Links into the dashboard. */
#pragma once

#include "logs/runs/run.h"

/* The run's page under the server's address `base`, at `line` unless that is 0. NULL for a NULL `base`. */
char *pt_run_link(const char *base, const PtRun *run, int64_t line);
