/* Reads back the redacted log of a stored run. */
#pragma once

#include "logs/line/scanner.h"
#include "logs/runs/run.h"

typedef struct {
    const char *text; /* may start and end inside a line */
    size_t size;
    int64_t line;          /* the line that text[0] belongs to */
    int64_t skipped_bytes; /* not stored, just before this piece */
} PtLogPiece;

typedef bool (*PtLogPieceFunc)(const PtLogPiece *piece, void *data, GError **error);

/* Visits the log in order, in bounded memory. An unfinished line that another step follows gets its LF. */
bool pt_run_visit_log(PtStore *store, const PtRun *run, PtLogPieceFunc visit, void *data, GError **error);

/* The same for the pieces that hold the lines `first` to `last`. Where they lie in the log does not change the cost. */
bool pt_run_visit_range(PtStore *store, const PtRun *run, int64_t first, int64_t last, PtLogPieceFunc visit, void *data,
                        GError **error);

/* Gives `sink` its lines. `abridged`, which may be NULL, tells whether some were not stored. */
bool pt_run_scan_log(PtStore *store, const PtRun *run, PtLineSink sink, void *context, bool *abridged, GError **error);

/* The same from about the line `first` on. */
bool pt_run_scan_tail(PtStore *store, const PtRun *run, int64_t first, PtLineSink sink, void *context, GError **error);

/* The whole log. Lines that were not stored are empty, so that every line keeps its number. */
GBytes *pt_run_load_log(PtStore *store, const PtRun *run, GError **error);
