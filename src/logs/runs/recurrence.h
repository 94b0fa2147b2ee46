/* What the store knows of a failure: its causes, earlier runs with the same one, and reruns. */
#pragma once

#include "logs/cause/cause.h"
#include "logs/runs/run.h"

typedef struct {
    uint64_t signature; /* of the key line */
    int64_t line;
    const char *text; /* redacted, valid UTF-8; may be NULL */
    /* The rest is as in PtCause, and all zero for a line behind an alert. */
    int64_t first_line, last_line;
    const char *source_file;
    unsigned source_line;
    double confidence;
    char **reasons;
} PtRunCause;

/* It borrows from `cause`. */
PtRunCause pt_run_cause_of(const PtCause *cause);

/* Replaces the run's causes, best first. */
bool pt_run_set_causes(PtStore *store, const char *project, const char *run_id, const PtRunCause *causes, size_t count,
                       GError **error);

/* The run's stored causes, best first, or the lines behind its alert: PtRunCause values that own their text. */
GArray *pt_run_load_causes(PtStore *store, const PtRun *run, GError **error);

/* Failed runs of any job whose first cause has `signature`: PtRun pointers, newest first, at most `limit`.
 * With `before`, only runs that started before it. `total` may be NULL. */
GPtrArray *pt_runs_with_cause(PtStore *store, const char *project, uint64_t signature, const PtRun *before,
                              int64_t limit, int64_t *total, GError **error);

typedef struct {
    uint64_t signature;
    int64_t runs;
    int64_t first_started_at;
} PtRecurrence;

/* The first causes of more than one failed run since a time: PtRecurrence values, the most runs first. */
GArray *pt_recurrences_find(PtStore *store, const char *project, int64_t since, int64_t limit, GError **error);

/* Sets `rerun` to the first later run of the same job and commit that passed, or to NULL. Only named runs count. */
bool pt_run_find_passing_rerun(PtStore *store, const PtRun *run, PtRun **rerun, GError **error);
