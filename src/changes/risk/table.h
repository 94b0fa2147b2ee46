/* A table of change metrics with labels and their delays, as a stream. docs/risk.md gives its columns. */
#pragma once

#include "base/table/reader.h"
#include "changes/risk/stream.h"

/* Sets *has_delays to whether the table says when defects were found. If not, each is found after `wait` seconds. */
PtChangeStream *pt_change_table_load(const char *path, const PtTableOptions *options, double wait, bool *has_delays,
                                     GError **error);
