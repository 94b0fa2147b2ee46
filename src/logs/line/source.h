/* Reading a log from a file or stream. */
#pragma once

#include "base/source.h"
#include "logs/line/scanner.h"

/* "-" is standard input. */
PtSource *pt_log_open(const char *path, GError **error);

/* Scans the whole log at `path` in bounded memory. It does not redact. */
bool pt_log_scan(const char *path, PtLineSink sink, void *context, GError **error);
