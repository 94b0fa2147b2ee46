/* The bytes of a log file or stream: plain, gzip, zstd or UTF-16, told apart by content. */
#pragma once

#include "logs/line/scanner.h"

#include <glib.h>
#include <stdbool.h>

typedef struct PtLogSource PtLogSource;

/* "-" is standard input. */
PtLogSource *pt_log_source_open(const char *path, GError **error);
void pt_log_source_free(PtLogSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtLogSource, pt_log_source_free)

/* Lends the next block of text until the next call; `*size` is 0 at the end. */
bool pt_log_source_read(PtLogSource *source, const char **bytes, size_t *size, GError **error);

/* Scans the whole log at `path` in bounded memory. It does not redact. */
bool pt_log_scan(const char *path, PtLineSink sink, void *context, GError **error);
