/* When a watched run's lines came. Its stored log is the job's own text, which seldom says. */
#pragma once

#include "logs/runs/run.h"

/* Lines from `line` on came at `seconds`, up to the next mark. The last mark is the end of the run. */
typedef struct {
    int64_t line;
    double seconds;
} PtClockMark;

/* Notes in an array of PtClockMark that `line` came now, unless the latest mark is near enough: within 0.1 s or 0.4% of
 * the time so far. So a day takes under 2,400 marks. */
void pt_clock_note(GArray *clock, PtClockMark mark);

/* The marks of all steps, without the pauses between them. Empty if a step has none, as in an imported run. */
GArray *pt_run_load_clock(PtStore *store, const PtRun *run, GError **error);
