#pragma once

#include "base/output.h"
#include "logs/runs/run.h"

/* All that a run's page shows but its log: the schema RunPage of src/server/api/runs.embed.json. It only reads. */
json_t *pt_run_page_load(PtStore *store, const PtRun *run, GError **error);
