#include "app/watch/feed.h"

struct PtFeed {
    PtByteSink on_text;
    PtLineSink on_lines;
    void *data;
    PtRedactor *redactors[PT_CHANNEL_COUNT]; /* each holds back its channel's unfinished line */
    bool grown[PT_CHANNEL_COUNT];
    PtScanner *scanner;
    PtScanner *peek_scanner;
    PtChannel writer;
    PtChannel last_writer;
    bool mid_line; /* a line too long to hold back has begun in the log */
    uint64_t line_count;
};

static void take_lines(const PtLine *lines, size_t count, void *data)
{
    PtFeed *feed = data;
    feed->line_count += count;
    feed->on_lines(lines, count, feed->data);
}

static void ignore_lines(G_GNUC_UNUSED const PtLine *lines, G_GNUC_UNUSED size_t count, G_GNUC_UNUSED void *data)
{
}

static void append(PtFeed *feed, const char *bytes, size_t size)
{
    feed->on_text(bytes, size, feed->data);
    pt_scanner_feed(feed->scanner, bytes, size);
}

static void take_redacted(const char *bytes, size_t size, void *data)
{
    PtFeed *feed = data;
    if (size == 0)
        return;
    if (feed->mid_line && feed->writer != feed->last_writer)
        append(feed, "\n", 1);
    append(feed, bytes, size);
    feed->mid_line = bytes[size - 1] != '\n';
    feed->last_writer = feed->writer;
}

PtFeed *pt_feed_new(PtRedactor *redactor, PtByteSink on_text, PtLineSink on_lines, void *data)
{
    PtFeed *feed = g_new0(PtFeed, 1);
    *feed = (PtFeed){
        .on_text = on_text,
        .on_lines = on_lines,
        .data = data,
        .redactors = {redactor, pt_redactor_new_sibling(redactor)},
        .scanner = pt_scanner_new(take_lines, feed),
        .peek_scanner = pt_scanner_new(ignore_lines, NULL),
    };
    return feed;
}

void pt_feed_free(PtFeed *feed)
{
    if (!feed)
        return;
    pt_redactor_free(feed->redactors[PT_CHANNEL_STDERR]);
    pt_scanner_free(feed->scanner);
    pt_scanner_free(feed->peek_scanner);
    g_free(feed);
}

void pt_feed_write(PtFeed *feed, PtChannel channel, const void *bytes, size_t size)
{
    feed->writer = channel;
    feed->grown[channel] = true;
    pt_redactor_feed(feed->redactors[channel], bytes, size, take_redacted, feed);
}

bool pt_feed_peek(PtFeed *feed, PtChannel channel, PtLine *line)
{
    if (!feed->grown[channel])
        return false;
    feed->grown[channel] = false;

    size_t size = 0;
    const char *text = pt_redactor_peek(feed->redactors[channel], &size);
    if (size == 0)
        return false;
    pt_scanner_restart(feed->peek_scanner, feed->line_count + 1, 0);
    pt_scanner_feed(feed->peek_scanner, text, size);
    return pt_scanner_peek(feed->peek_scanner, line);
}

void pt_feed_finish(PtFeed *feed)
{
    for (feed->writer = 0; feed->writer < PT_CHANNEL_COUNT; feed->writer++)
        pt_redactor_finish(feed->redactors[feed->writer], take_redacted, feed);
    pt_scanner_finish(feed->scanner);
}

uint64_t pt_feed_line_count(const PtFeed *feed)
{
    return feed->line_count;
}
