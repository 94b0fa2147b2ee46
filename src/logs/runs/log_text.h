/* Writes a stored log for people to read. */
#pragma once

#include "logs/runs/run.h"

#include <stdio.h>

typedef struct {
    bool raw;      /* the stored bytes; else each line is made safe for a terminal and a CI log */
    bool numbered; /* ignored if `raw` */
} PtLogTextOptions;

/* Line for line. Where text was not stored, one line says so. */
bool pt_run_write_log(PtStore *store, const PtRun *run, const PtLogTextOptions *options, FILE *file, GError **error);

/* What a terminal would be left showing of a line: the last overwrite. Tabs stay. `disarmed` makes it safe for a CI log
 * too. */
void pt_log_line_append_visible(GString *out, const char *text, size_t length, bool disarmed);
