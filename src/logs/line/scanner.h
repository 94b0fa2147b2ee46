/* Turns the bytes of a log into lines. The result does not depend on how the bytes are split into
 * blocks; memory is bounded and nothing is allocated per line. */
#pragma once

#include "logs/line/line.h"

#include <glib.h>
#include <stdbool.h>

typedef struct PtScanner PtScanner;

/* Receives the next `count` (at least 1) lines, in order. They are valid only during the call. */
typedef void (*PtLineSink)(const PtLine *lines, size_t count, void *context);

PtScanner *pt_scanner_new(PtLineSink sink, void *context);
void pt_scanner_free(PtScanner *scanner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtScanner, pt_scanner_free)

/* Hands every line that `bytes` completes to the sink before it returns. */
void pt_scanner_feed(PtScanner *scanner, const void *bytes, size_t size);

/* Ends the stream: hands over a last line that has no LF. */
void pt_scanner_finish(PtScanner *scanner);

/* Describes the line that still waits for its LF, without consuming it; false if there is none.
 * `line` is valid until the next call on the scanner. */
bool pt_scanner_peek(PtScanner *scanner, PtLine *line);

/* Starts afresh, at line `number` and byte `offset` (1 and 0 for a new log). Threads can so scan
 * the parts of one log, cut after an LF, with a scanner each. */
void pt_scanner_restart(PtScanner *scanner, uint64_t number, uint64_t offset);

/* Scans a whole log that is in memory. */
void pt_scan_bytes(const void *bytes, size_t size, PtLineSink sink, void *context);
