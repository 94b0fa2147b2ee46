/* Stores test reports and history tables. */
#pragma once

#include "base/context.h"
#include "base/table/reader.h"
#include "store/store.h"
#include "suites/history/retention.h"
#include "suites/reports/report.h"

typedef struct {
    const PtRunContext *context;
    const char *top; /* of the repository */
    /* Each path is an earlier build of its own, with no commit or changes. Otherwise all reports are one build. */
    bool separate;
    bool drops_messages;
    /* Returns the build's changed files as owned strings, or NULL. Called at most once, and not for tables. */
    GPtrArray *(*find_changes)(PtStore *store, void *data);
    const char *changes_table; /* for history tables; or NULL */
    const PtTableOptions *table;
    PtBuildRetention retention;
    unsigned threads;
    void (*warn)(const char *message, void *data);
    void *data;
} PtTestImportOptions;

typedef struct {
    PtTestCounts results; /* of all that was read, stored before or not */
    int64_t files, already_stored, unreadable;
    int64_t builds; /* that gained results */
    int64_t changed_files;
} PtTestImportCounts;

/* `paths` are files, folders or "-". A file that cannot be read costs a warning and does not stop the others. */
bool pt_import_tests(PtStore *store, const char *const *paths, const PtTestImportOptions *options,
                     PtTestImportCounts *counts, GError **error);
