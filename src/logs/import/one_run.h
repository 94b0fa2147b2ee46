/* Imports one log. */
#pragma once

#include "logs/import/import.h"
#include "logs/import/job.h"

typedef struct {
    PtStore *store;
    const PtImportOptions *options;
    const PtLiveModel *live_model;
    const PtCauseModel *cause_model;
} PtImporter;

typedef struct {
    const PtManifestEntry *entry;
    PtImportJob *job;
    size_t turn;
    int64_t started_at; /* known, and later than that of the job's run before */
    char *branch;
    char *lineage;
} PtImportTask;

typedef enum {
    PT_IMPORT_STORED,
    PT_IMPORT_ALREADY_STORED,
    PT_IMPORT_PASSED_OVER,
    PT_IMPORT_UNREADABLE, /* this and the next set `error` */
    PT_IMPORT_FAILED,
} PtImportResult;

/* Takes and ends the task's turn, whatever the result. `bytes` gets the size of the log's text. */
PtImportResult pt_import_one_run(const PtImporter *importer, const PtImportTask *task, int64_t *bytes, GError **error);
