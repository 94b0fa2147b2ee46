/* A log in the form that web/single_file.js reads: blocks that the browser unpacks only when they come into sight. */
#pragma once

#include "logs/line/scanner.h"

#define PT_LOG_PACK_LINES 8000

typedef struct PtLogPack PtLogPack;

PtLogPack *pt_log_pack_new(void);
void pt_log_pack_free(PtLogPack *pack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtLogPack, pt_log_pack_free)

/* A PtLineSink, whose `data` is the pack. Lines that it skips show as not stored. */
void pt_log_pack_feed(const PtLine *lines, size_t count, void *data);

/* Ends the log, at no fewer than `*lines`, and sets that to its length. Lends the HTML of its blocks. */
GString *pt_log_pack_finish(PtLogPack *pack, int64_t *lines);
