/* Works on a window of whole lines at a time: finds its LF, CR and ESC bytes, copies each line's
 * clean text to one buffer, and has that buffer signed. A line that a block leaves unfinished, or
 * that is longer than a window, is gathered in `pending` and then scanned as a window of its own. */
#include "logs/line/scanner.h"

#include "base/simd/simd.h"
#include "logs/line/signer.h"
#include "logs/line/terminal.h"

#define WINDOW_BYTES ((size_t)32 * 1024)
#define WINDOW_BLOCKS (WINDOW_BYTES / PT_SIMD_BLOCK)
#define PENDING_BYTES (WINDOW_BYTES - 1) /* leaves room for the LF */
#define BATCH_LINES 512
#define POSITIONS_AT_ONCE 4

/* What survives of a line that outgrows `pending`: its prefix, and the start of its latest
 * overwrites, with room for the escapes among PT_LINE_MAX_BYTES of text. */
#define KEPT_PREFIX_BYTES 256
#define KEPT_OVERWRITE_BYTES ((size_t)2 * PT_LINE_MAX_BYTES)

struct PtScanner {
    PtLineSink sink;
    void *context;
    const PtSimd *simd;
    PtSigner *signer;
    PtByteSet sets[2]; /* line ends, controls */
    PtMarkerIndex marker_index;

    PtLogState state;
    uint64_t number; /* of the next line */
    uint64_t offset; /* of the next line */

    size_t pending_size;
    uint64_t pending_dropped; /* bytes of the pending line that `pending` lacks */
    bool dropping;            /* until the next CR */
    char pending[WINDOW_BYTES];

    uint32_t line_end_at[WINDOW_BYTES + POSITIONS_AT_ONCE];
    uint32_t control_at[WINDOW_BYTES + POSITIONS_AT_ONCE];
    char text[WINDOW_BYTES + PT_COPY_SLACK];
    PtLine lines[BATCH_LINES];
};
G_STATIC_ASSERT(PT_COPY_SLACK >= 2 * PT_SIMD_BLOCK);

PtScanner *pt_scanner_new(PtLineSink sink, void *context)
{
    PtScanner *scanner = g_new0(PtScanner, 1);
    scanner->sink = sink;
    scanner->context = context;
    scanner->simd = pt_simd_pick();
    scanner->signer = pt_signer_new(WINDOW_BYTES);
    pt_byte_set_init(&scanner->sets[0], "\n");
    pt_byte_set_init(&scanner->sets[1], "\r\x1b");
    pt_marker_index_init(&scanner->marker_index);
    pt_scanner_restart(scanner, 1, 0);
    return scanner;
}

void pt_scanner_free(PtScanner *scanner)
{
    if (!scanner)
        return;
    pt_signer_free(scanner->signer);
    g_free(scanner);
}

static void clear_pending(PtScanner *scanner)
{
    scanner->pending_size = 0;
    scanner->pending_dropped = 0;
    scanner->dropping = false;
}

void pt_scanner_restart(PtScanner *scanner, uint64_t number, uint64_t offset)
{
    scanner->state = (PtLogState){0};
    scanner->number = number;
    scanner->offset = offset;
    clear_pending(scanner);
}

/* Lists the set bits, then UINT32_MAX. Writing a few too many is cheaper than a branch on each. */
static void list_positions(const uint64_t *bits, size_t blocks, uint32_t *positions)
{
    for (size_t block = 0; block < blocks; block++) {
        uint64_t rest = bits[block];
        uint32_t *next = positions;
        positions += __builtin_popcountll(rest);
        do {
#pragma GCC unroll 4
            for (size_t i = 0; i < POSITIONS_AT_ONCE; i++) {
                *next++ = (uint32_t)(block * PT_SIMD_BLOCK) + (uint32_t)__builtin_ctzll(rest | UINT64_C(1) << 63);
                rest &= rest - 1;
            }
        } while (rest);
    }
    *positions = UINT32_MAX;
}

PT_FOR_EACH_PROCESSOR
static void find_positions(PtScanner *scanner, const char *bytes, size_t size)
{
    uint64_t line_ends[WINDOW_BLOCKS + 1];
    uint64_t controls[WINDOW_BLOCKS];
    size_t blocks = pt_simd_blocks(size);
    pt_simd_mark(scanner->simd, scanner->sets, 2, bytes, size, (uint64_t *[]){line_ends, controls});
    line_ends[blocks] = 0;
    for (size_t block = 0; block < blocks; block++) /* the CR of CRLF needs no replay */
        controls[block] &= ~(line_ends[block] >> 1 | line_ends[block + 1] << 63);
    list_positions(line_ends, blocks, scanner->line_end_at);
    list_positions(controls, blocks, scanner->control_at);
}

static inline void trim_end(PtSlice *text)
{
    while (text->end > text->at && (guchar)text->end[-1] <= ' ')
        text->end--;
}

/* Describes the line at [start, end) but for its signature; returns the end of its text at `out`. */
static inline char *clean_line(PtScanner *scanner, PtControlText *source, size_t start, size_t end, char *out,
                               PtLine *line)
{
    *line = (PtLine){
        .number = scanner->number++,
        .offset = scanner->offset + start,
        .time_us = PT_LINE_NO_TIME,
        .raw = source->bytes + start,
        .raw_length = (uint32_t)(end - start),
    };
    if (end > start) {
        char last = source->bytes[end - 1];
        end -= (last == '\r') | (last == '\x1b');
    }
    PtSlice text = {out, out + (end - start)};
    if (*source->control < end) {
        text = pt_terminal_render(&scanner->state, source, start, end, out, line);
    } else {
        pt_copy_text(out, line->raw, end - start, source->readable_end);
        if (pt_prefix_is_possible(out))
            pt_prefix_take(&scanner->state.clock, &text, line);
    }
    trim_end(&text);
    pt_markers_take(&scanner->marker_index, &scanner->state.markers, &text, line);
    if (pt_slice_length(text) > PT_LINE_MAX_BYTES) {
        text.end = text.at + PT_LINE_MAX_BYTES;
        line->flags |= PT_LINE_CLIPPED;
    }
    line->text = text.at;
    line->text_length = (uint32_t)pt_slice_length(text);
    line->flags |= line->text_length ? 0 : PT_LINE_BLANK;
    if (text.at > out) /* cuts the text off from its prefix, which must not sway the signature */
        out[text.at - out - 1] = '\n';
    out += text.end - out;
    *out = '\n';
    return out + 1;
}

static void sign_lines(PtScanner *scanner, char *text_end, size_t count)
{
    memset(text_end, 0, PT_COPY_SLACK);
    pt_signer_sign(scanner->signer, scanner->text, (size_t)(text_end - scanner->text), scanner->lines, count);
}

/* `bytes` ends with an LF. */
static void scan_window(PtScanner *scanner, const char *bytes, size_t size)
{
    find_positions(scanner, bytes, size);
    PtControlText source = {bytes, bytes + size, scanner->control_at};
    const uint32_t *line_end = scanner->line_end_at;
    for (size_t start = 0; start < size;) {
        char *out = scanner->text;
        size_t count = 0;
        for (; count < BATCH_LINES && start < size; start = *line_end++ + 1)
            out = clean_line(scanner, &source, start, *line_end, out, &scanner->lines[count++]);
        sign_lines(scanner, out, count);
        scanner->sink(scanner->lines, count, scanner->context);
    }
    scanner->offset += size;
}

/* Leaves the pending line's description in lines[0]. */
static void scan_pending(PtScanner *scanner, uint16_t flags)
{
    size_t size = scanner->pending_size;
    scanner->pending[size] = '\n';
    find_positions(scanner, scanner->pending, size + 1);
    PtControlText source = {scanner->pending, scanner->pending + size, scanner->control_at};
    sign_lines(scanner, clean_line(scanner, &source, 0, size, scanner->text, scanner->lines), 1);
    scanner->lines[0].flags |= flags | (scanner->pending_dropped ? PT_LINE_CLIPPED : 0);
}

static void hand_over_pending(PtScanner *scanner, uint16_t flags)
{
    scan_pending(scanner, flags);
    scanner->offset += scanner->pending_size + scanner->pending_dropped + 1;
    clear_pending(scanner);
    scanner->sink(scanner->lines, 1, scanner->context);
}

static size_t keep_pending(PtScanner *scanner, size_t size, const char *bytes, size_t count)
{
    memmove(scanner->pending + size, bytes, count);
    return size + count;
}

/* Runs only when `pending` is full, so its effect does not depend on the sizes of the blocks. */
static void shrink_pending(PtScanner *scanner)
{
    const char *start = scanner->pending;
    const char *end = start + PENDING_BYTES;
    const char *tail = end - KEPT_OVERWRITE_BYTES;
    const char *overwrite = memrchr(start, '\r', (size_t)(tail - start));
    const char *later = memchr(tail, '\r', KEPT_OVERWRITE_BYTES);
    scanner->dropping = !later;
    overwrite = overwrite ? overwrite : start;
    later = later ? later : end;
    size_t size = MIN((size_t)(overwrite - start), KEPT_PREFIX_BYTES);
    size = keep_pending(scanner, size, overwrite, MIN((size_t)(later - overwrite), KEPT_OVERWRITE_BYTES));
    scanner->pending_size = keep_pending(scanner, size, later, (size_t)(end - later));
    scanner->pending_dropped += PENDING_BYTES - scanner->pending_size;
}

static void add_pending(PtScanner *scanner, PtSlice part)
{
    while (part.at < part.end) {
        if (scanner->pending_size == PENDING_BYTES)
            shrink_pending(scanner);
        if (scanner->dropping) {
            const char *overwrite = memchr(part.at, '\r', pt_slice_length(part));
            scanner->dropping = !overwrite;
            overwrite = overwrite ? overwrite : part.end;
            scanner->pending_dropped += (uint64_t)(overwrite - part.at);
            part.at = overwrite;
        }
        size_t count = MIN(pt_slice_length(part), PENDING_BYTES - scanner->pending_size);
        scanner->pending_size = keep_pending(scanner, scanner->pending_size, part.at, count);
        part.at += count;
    }
}

void pt_scanner_feed(PtScanner *scanner, const void *bytes, size_t size)
{
    if (!size)
        return;
    PtSlice rest = {bytes, (const char *)bytes + size};
    while (rest.at < rest.end) {
        const char *line_end = NULL;
        if (!scanner->pending_size)
            line_end = memrchr(rest.at, '\n', MIN(pt_slice_length(rest), WINDOW_BYTES));
        if (line_end) {
            scan_window(scanner, rest.at, (size_t)(line_end + 1 - rest.at));
        } else {
            line_end = memchr(rest.at, '\n', pt_slice_length(rest));
            add_pending(scanner, (PtSlice){rest.at, line_end ? line_end : rest.end});
            if (!line_end)
                return;
            hand_over_pending(scanner, 0);
        }
        rest.at = line_end + 1;
    }
}

void pt_scanner_finish(PtScanner *scanner)
{
    if (scanner->pending_size)
        hand_over_pending(scanner, PT_LINE_UNFINISHED);
}

bool pt_scanner_peek(PtScanner *scanner, PtLine *line)
{
    if (!scanner->pending_size)
        return false;
    PtLogState state = scanner->state;
    scan_pending(scanner, PT_LINE_UNFINISHED);
    scanner->state = state;
    scanner->number--;
    *line = scanner->lines[0];
    return true;
}

void pt_scan_bytes(const void *bytes, size_t size, PtLineSink sink, void *context)
{
    g_autoptr(PtScanner) scanner = pt_scanner_new(sink, context);
    pt_scanner_feed(scanner, bytes, size);
    pt_scanner_finish(scanner);
}
