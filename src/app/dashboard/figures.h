/* What a project's runs of the last `days` days add up to, as src/server/api/jobs.embed.json describes it. */
#pragma once

#include "base/output.h"
#include "store/store.h"

/* `job` may be NULL for all. */
json_t *pt_job_figures_load(PtStore *store, const char *project, const char *job, int64_t days, GError **error);

json_t *pt_recurring_failures_load(PtStore *store, const char *project, int64_t days, int64_t limit, GError **error);
