/* What a list shows of runs beyond their own rows, read for many runs at once. */
#pragma once

#include "logs/runs/run.h"

typedef struct {
    bool running;       /* as PtRunFilter means it */
    double probability; /* the latest, if it is running; else NAN */
    char *cause;        /* the text of its first cause or of the first line behind its alert; or NULL */
    int64_t cause_line;
} PtRunGlance;

/* A PtRunGlance for each of the runs, which are of one project. */
GArray *pt_runs_glance(PtStore *store, PtRun *const *runs, size_t count, GError **error);
