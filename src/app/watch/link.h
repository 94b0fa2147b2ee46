/* The relay's hold on the analyser process. No call fails: once the analyser has died or stalled,
 * there is one notice, and what is sent is dropped. */
#pragma once

#include "app/watch/frame.h"

#include <glib.h>
#include <sys/types.h>

/* The body of the analyser process: reads `frames` to the end, and writes to `replies`. */
typedef void (*PtAnalyserMain)(int frames, int replies, void *data);

typedef struct {
    pid_t pid;
    int frames;
    int replies;
    GString *notices; /* lent by the relay: lines for standard error are appended */
    bool wants_cancel;
    bool stopped;
    bool enlarged;
    int patience_ms; /* how long the analyser may go without progress */

    /* Called when `signals` is readable while we wait for the analyser. */
    void (*handle_signals)(void *data);
    int signals;
    void *data;
} PtAnalyserLink;

/* Starts the analyser. The caller has set `notices` and the fields for signals. */
void pt_link_start(PtAnalyserLink *link, PtAnalyserMain analyse, void *data);

void pt_link_send(PtAnalyserLink *link, PtFrame frame, const void *bytes);

/* As pt_link_send(), but takes the bytes out of the pipe `source` without copying them. */
void pt_link_send_from_pipe(PtAnalyserLink *link, PtFrame frame, int source);

/* Takes in what the analyser has said, without waiting. */
void pt_link_read_replies(PtAnalyserLink *link);

/* Passes on what waitpid() said of the analyser. */
void pt_link_note_status(PtAnalyserLink *link, int status);

/* Sends the last frame, and waits while the analyser saves the run. */
void pt_link_finish(PtAnalyserLink *link, double seconds, const PtJobEnd *end);

/* Kills the analyser, if it still runs. */
void pt_link_close(PtAnalyserLink *link);
