/* Stores finished runs from their log files, as if `watch` had seen them in order. */
#pragma once

#include "base/source.h"
#include "logs/runs/manifest.h"
#include "logs/runs/recorder.h"

typedef struct {
    const char *project;
    const char *default_branch;  /* may be NULL */
    const char *const *models;   /* paths of model files, or NULL */
    PtRecorderOptions recording; /* the bounds on logs and runs; `retention` must be set */
    unsigned threads;            /* 0 for one a core; the result is the same at any count */
    /* Told of each log that cannot be read, one at a time. The import goes on without it. */
    void (*on_unreadable)(const char *message, void *data);
    /* Stands in for the entries' paths, and is called by several threads at once. NULL passes over that run. */
    PtSource *(*open_log)(const PtManifestEntry *entry, void *data);
    void *data;
} PtImportOptions;

typedef struct {
    int64_t imported, already_stored, unreadable, pruned;
    int64_t passed, failed; /* of the imported; the rest teach nothing */
    int64_t jobs;
    int64_t bytes; /* of the imported logs' text */
} PtImportCounts;

/* `entries` holds PtManifestEntry pointers, oldest first. Those with a path take the name that their job is an alias
 * of. Runs stored before a failure stay. */
bool pt_import_runs(PtStore *store, const GPtrArray *entries, const PtImportOptions *options, PtImportCounts *counts,
                    GError **error);
