/* A list of finished runs and their log files: what import, replay and training start from. */
#pragma once

#include "base/table/reader.h"
#include "logs/runs/outcome.h"

#include <stdint.h>

typedef struct {
    char *job;
    char *run;    /* the CI system's name for it; without one, the log's path as it was given */
    bool unnamed; /* `run` is only that path, which another run's log may have later */
    char *path;   /* ready to open */
    char *branch; /* this and the next three are NULL when not given */
    char *commit;
    char *pull_request;
    char *url;
    const char *source_branch; /* of the pull request, where a CI system's API tells it; borrowed */
    int attempt;               /* from 1 */
    PtOutcome outcome;
    int64_t started_at; /* microseconds since 1970; 0 when not given */
    int64_t ended_at;
    int64_t order;   /* `started_at`, or that of its neighbour in the job */
    size_t position; /* among the entries as they were given, from 0 */
} PtManifestEntry;

/* Reads a runs.csv into PtManifestEntry pointers, oldest first. Rows without a time keep their place.
 * `job` names the job of rows that have none; it and `options` may be NULL. */
GPtrArray *pt_manifest_load(const char *path, const char *job, const PtTableOptions *options, GError **error);

/* The same for the files in and below folders (NULL-terminated lists, or NULL), by time of last change. */
GPtrArray *pt_manifest_from_folders(const char *const *passing, const char *const *failing, const char *job,
                                    GError **error);
