/* Applies a project's bounds to its runs and to its test results, which are counted apart. */
#pragma once

#include "logs/runs/retention.h"

typedef struct {
    int64_t runs, builds;
} PtPruned;

/* Adds to `pruned`. */
bool pt_prune(PtStore *store, const char *project, const PtRetention *retention, bool dry_run, PtPruned *pruned,
              GError **error);
