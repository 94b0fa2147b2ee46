/* A stored log by its lines. */
#pragma once

#include "logs/runs/run.h"

/* `text` is as it was stored, without its LF. Of a line longer than a chunk it is the start. */
typedef void (*PtStoredLineFunc)(int64_t line, const char *text, size_t length, void *data);

/* Visits those of the lines `first` to `last` that were stored, in order. */
bool pt_run_visit_lines(PtStore *store, const PtRun *run, int64_t first, int64_t last, PtStoredLineFunc visit,
                        void *data, GError **error);
