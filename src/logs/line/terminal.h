/* Replays a line's escapes and carriage returns, to find the text that a terminal would show. */
#pragma once

#include "logs/line/markers.h"
#include "logs/line/prefix.h"

/* What a log's earlier lines mean for the next; all zero at its start. */
typedef struct {
    PtLogClock clock;
    PtMarkerState markers;
} PtLogState;

/* Copying text may read and write this many bytes past its end. */
#define PT_COPY_SLACK 128

/* A copy of fixed size is several times faster than one whose size the processor must guess. */
static inline void pt_copy_text(char *out, const char *text, size_t length, const char *readable_end)
{
    if (length <= PT_COPY_SLACK && readable_end - text >= PT_COPY_SLACK)
        memcpy(out, text, PT_COPY_SLACK);
    else
        memcpy(out, text, length);
}

/* Whole lines of a log, and the offsets of their CR and ESC bytes. */
typedef struct {
    const char *bytes;
    const char *readable_end;
    const uint32_t *control; /* the next one; the list ends with UINT32_MAX */
} PtControlText;

/* Writes to `out` what bytes [start, end) of `source` show, and returns the part of it that follows
 * the prefix. Notes colours, time and hidden markers on `line`. */
PtSlice pt_terminal_render(PtLogState *state, PtControlText *source, size_t start, size_t end, char *out, PtLine *line);
