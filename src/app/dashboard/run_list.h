/* Projects and runs, as src/server/api/projects.embed.json and runs.embed.json describe them. */
#pragma once

#include "base/output.h"
#include "logs/runs/glance.h"

/* An array with the `name` and `last_run_at` of every project that has records. */
json_t *pt_projects_describe(PtStore *store, GError **error);

/* The schema Run. */
json_t *pt_run_describe(const PtRun *run, const PtRunGlance *glance);

/* `before` is NULL, or the `next` of an earlier page. */
json_t *pt_run_list_load(PtStore *store, const PtRunFilter *filter, const char *before, GError **error);

/* Seconds from `start` to `end`, or null. */
json_t *pt_json_span(int64_t start, int64_t end);
