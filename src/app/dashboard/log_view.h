/* A run's log for a page, as src/server/api/log.embed.json describes it. Lines count from 1. */
#pragma once

#include "base/output.h"
#include "logs/runs/run.h"

json_t *pt_log_view_lines(PtStore *store, const PtRun *run, int64_t from, int64_t count, GError **error);

/* Reads a bounded part of the log, and says where to go on. */
json_t *pt_log_view_search(PtStore *store, const PtRun *run, const char *text, int64_t from, int64_t limit,
                           GError **error);
