/* Imports history from a CI service. */
#pragma once

#include "app/ci/remote_run.h"
#include "logs/import/import.h"

enum {
    PT_CI_REQUESTS_AT_ONCE = 16, /* by default */
    PT_CI_MOST_REQUESTS_AT_ONCE = 64
};

typedef struct {
    PtImportCounts runs;
    int64_t not_yet;     /* still running, or the log is still on its way */
    int64_t without_log; /* expired, erased or never written */
    int64_t test_reports;
} PtCiImportCounts;

/* `naming->job` names the job if the address is about one, and otherwise picks it. `limit` is as for pt_ci_list.
 * `options->threads` is the number of requests at once. What was stored before a failure stays, and is counted. */
bool pt_ci_import_history(PtStore *store, PtCi *ci, const PtCiNaming *naming, int64_t limit,
                          const PtImportOptions *options, PtCiImportCounts *counts, GError **error);

/* Stores one named run that has ended, from its whole `log`. */
bool pt_ci_import_run(PtStore *store, PtCi *ci, const PtCiRun *run, GBytes *log, const PtImportOptions *options,
                      GError **error);
