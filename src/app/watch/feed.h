/* Joins a job's output streams into one redacted log, whole line by whole line. */
#pragma once

#include "base/redact.h"
#include "logs/line/scanner.h"

typedef enum {
    PT_CHANNEL_STDOUT,
    PT_CHANNEL_STDERR,
    PT_CHANNEL_COUNT,
} PtChannel;

typedef struct PtFeed PtFeed;

/* The log goes to `on_text` as bytes and to `on_lines` as lines. `redactor` is borrowed. */
PtFeed *pt_feed_new(PtRedactor *redactor, PtByteSink on_text, PtLineSink on_lines, void *data);
void pt_feed_free(PtFeed *feed);

void pt_feed_write(PtFeed *feed, PtChannel channel, const void *bytes, size_t size);

/* Describes the channel's unfinished line, if it has grown since the last call. `line` is valid until the next. */
bool pt_feed_peek(PtFeed *feed, PtChannel channel, PtLine *line);

/* Hands on the unfinished lines. */
void pt_feed_finish(PtFeed *feed);

uint64_t pt_feed_line_count(const PtFeed *feed);
