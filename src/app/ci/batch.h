/* Fetches and stores some runs of a CI service, side by side. Only this folder uses it. */
#pragma once

#include "app/ci/history.h"

/* One import, through all its batches. */
typedef struct {
    PtStore *store;
    PtCi *ci;
    const PtImportOptions *options;
    PtCiImportCounts *counts;
    GBytes *log; /* of the only run, if it is at hand */
    GMutex lock; /* guards `counts` and the rest */
    int faults_in_a_row;
    GError *halt; /* why nothing more is asked for */
} PtCiImport;

typedef struct {
    PtManifestEntry entry; /* borrows from `run` */
    const PtCiRun *run;    /* named, and ended */
    bool *unsettled;       /* set if another import should try it again */
} PtCiItem;

/* Whether a request may still be made. */
bool pt_ci_import_goes_on(PtCiImport *import);

/* Takes the `failure` of a request, or NULL for its success. What no other request can escape halts the import. */
void pt_ci_import_note(PtCiImport *import, GError *failure, bool *unsettled);

/* `items` holds PtCiItem values. It fails only if the store does. */
bool pt_ci_import_batch(PtCiImport *import, GArray *items, GError **error);
