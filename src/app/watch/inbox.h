/* The analyser's end of the relay's pipe. Frames can gather in memory, so that the job runs on while the analyser waits
 * for something else. */
#pragma once

#include "app/watch/frame.h"

#include <glib.h>

typedef struct {
    int frames;
    GByteArray *gathered; /* whole frames, or NULL */
    size_t taken;
    bool has_end;
} PtInbox;

/* Gathers until `awaited` is readable, the job ends, `patience_ms` have passed or there is too much to hold. */
void pt_inbox_gather(PtInbox *inbox, int awaited, int patience_ms);

/* `bytes` has room for PT_FRAME_MAX_LENGTH. Returns false when no more come. */
bool pt_inbox_next(PtInbox *inbox, PtFrame *frame, char *bytes);

void pt_inbox_clear(PtInbox *inbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtInbox, pt_inbox_clear)
