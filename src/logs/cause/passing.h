/* Passing logs as a job's memory, for where no store has one. */
#pragma once

#include "logs/line/line.h"
#include "logs/memory/memory.h"

/* A PtLineSink that adds the lines to a PtSummary. */
void pt_passing_summarise(const PtLine *lines, size_t count, void *summary);
