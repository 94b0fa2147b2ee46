/* Keeps the stored test results within bounds. What the memory learned from a removed build stays. */
#pragma once

#include "store/store.h"

/* 0 lifts a bound. */
typedef struct {
    int64_t builds; /* of each branch */
    int64_t days;   /* since a build was stored, so that imported history is not dropped at once */
    int64_t bytes;  /* of one project's builds; the oldest go first */
} PtBuildRetention;

/* Removes the builds that are past the bounds, and counts them. Call it after pt_suite_history_learn. */
bool pt_builds_prune(PtStore *store, const char *project, const PtBuildRetention *retention, bool dry_run,
                     int64_t *removed, GError **error);
