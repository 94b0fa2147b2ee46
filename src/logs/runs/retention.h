/* Keeps the stored runs within bounds. What a job's memory learned from a removed run stays until it ages. */
#pragma once

#include "store/store.h"

/* 0 lifts a bound. */
typedef struct {
    int64_t runs_per_job;
    int64_t days;  /* since a run was stored, so that imported history is not dropped at once */
    int64_t bytes; /* of one project's runs; the jobs that hold most lose their oldest */
} PtRetention;

#define PT_RETENTION_DEFAULT ((PtRetention){.runs_per_job = 5000, .days = 365, .bytes = (int64_t)512 << 20})

/* Removes all that is past the bounds, in short transactions, and counts the runs. */
bool pt_runs_prune(PtStore *store, const char *project, const PtRetention *retention, bool dry_run, int64_t *removed,
                   GError **error);

/* A bounded share of that work, cheap enough to follow every run of `job`. */
bool pt_runs_trim(PtStore *store, const char *project, const char *job, const PtRetention *retention, GError **error);
