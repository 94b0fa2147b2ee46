/* One stream of the job's output on its way through the relay, with a copy for the analyser.
 *
 * A destination that is full holds up only its own stream, as it would without us. */
#pragma once

#include "app/watch/link.h"

#include <poll.h>

enum {
    PT_STREAM_POLL_FDS = 2
};

typedef struct {
    PtFrameKind kind;
    int source;      /* owned; -1 once ended */
    int destination; /* a standard descriptor; -1 once its reader has left */
    bool is_terminal;
    bool may_block; /* the destination is no file */
    bool can_tee;   /* both ends are pipes */
    bool enlarged;
    GByteArray *pending; /* read, and written up to `written` */
    size_t written;
    bool full;     /* the destination has no room */
    bool mid_line; /* the last byte passed on was no LF */
    size_t owed;   /* see pt_stream_mark_end() */
    int fault;     /* errno of a failed write, such as a full disk's */
    size_t lost;   /* bytes that such writes dropped */
    bool broken;   /* the source failed, or the reader left before its end */
} PtStream;

/* A stream with no source yet. */
void pt_stream_init(PtStream *stream, PtFrameKind kind, int destination);
void pt_stream_clear(PtStream *stream);

/* False if the destination is closed or its reader has left. The command had better find that out for itself. */
bool pt_stream_is_wanted(PtStream *stream);

/* Takes over `source`. */
void pt_stream_set_source(PtStream *stream, int source);

/* Makes a source, which is a terminal if the destination is one. Returns the end that the command
 * writes to, or -1. */
int pt_stream_open_source(PtStream *stream);

/* Gives the source the window size of the destination. Returns whether that changed it. */
bool pt_stream_copy_window_size(const PtStream *stream);

/* Fills `fds` for poll(); pt_stream_pump() then moves what is ready. */
void pt_stream_prepare_poll(const PtStream *stream, struct pollfd fds[PT_STREAM_POLL_FDS]);
void pt_stream_pump(PtStream *stream, const struct pollfd fds[PT_STREAM_POLL_FDS], PtAnalyserLink *link,
                    double seconds);

/* Queues whole lines of our own, which start on a fresh line. */
void pt_stream_insert(PtStream *stream, const char *lines, size_t length);

/* Notes how much the command left behind at its exit. Later output is its descendants'. */
void pt_stream_mark_end(PtStream *stream);

/* Closes the source and forgets what was not yet written. */
void pt_stream_let_go(PtStream *stream);

bool pt_stream_is_flushed(const PtStream *stream);

/* Whether a process can still write to the source, or text waits in it. */
bool pt_stream_is_open(const PtStream *stream);
