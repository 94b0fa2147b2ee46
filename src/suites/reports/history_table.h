/* A history table: build, started_at, test, duration_s and outcome, with a row per result. */
#pragma once

#include "base/redact.h"
#include "base/table/reader.h"
#include "suites/history/build.h"

/* Takes the build over. Returning false stops the reading, and must set `error`. */
typedef bool (*PtBuildSink)(PtBuild *build, void *data, GError **error);

typedef struct {
    const char *changes;         /* a table of build and file, or NULL */
    const PtTableOptions *table; /* or NULL */
    PtRedactor *redactor;        /* NULL where nothing is stored */
    GBytes *bytes;               /* where set, read in place of the file */
} PtHistoryTableOptions;

/* Gives each build once, whole, and oldest first: by started_at where every build has one, else as they first appear.
 * Rows of one build and test combine into one result. */
bool pt_history_table_read(const char *path, const PtHistoryTableOptions *options, PtBuildSink sink, void *data,
                           GError **error);
