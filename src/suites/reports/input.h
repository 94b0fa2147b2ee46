/* A window that slides over a report, so that a reader holds one token or line and never the whole file. */
#pragma once

#include "base/slice.h"
#include "base/source.h"

#include <stdint.h>

#define PT_REPORT_MAX_TOKEN_BYTES ((size_t)64 << 20)
/* Tools print banners and warnings before their report; it must start within this much. */
#define PT_REPORT_OPENING_BYTES ((size_t)64 << 10)
/* How much of a text is looked at. It is far more than is stored, so that no stored secret is cut before redaction. */
#define PT_REPORT_TEXT_BYTES ((size_t)16 << 10)

typedef struct {
    PtSlice unread;
    const char *name;
    PtSource *source; /* NULL once it has ended */
    GError *error;    /* why it ended early */
    char *buffer;
    size_t capacity;
    int64_t lines_dropped;
    bool ends_lines_with_cr; /* alone; settled by the first call of pt_input_line */
    bool knows_line_ends;
    struct XXH3_state_s *hash;
} PtInput;

/* Borrows `source` and `name`. */
PtInput pt_input(PtSource *source, const char *name);
void pt_input_clear(PtInput *input);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtInput, pt_input_clear)

/* At least doubles `unread`, if the source has that much. That moves it: earlier slices are void. False at the end. */
bool pt_input_more(PtInput *input);

/* Makes `unread` hold `size` bytes, if the source has that many. */
static inline bool pt_input_want(PtInput *input, size_t size)
{
    while (pt_slice_length(input->unread) < size)
        if (!pt_input_more(input))
            return false;
    return true;
}

/* Lends the next line, without its ending, until the next call. A lone CR ends lines only in a text that opens without
 * any LF; elsewhere it is a test's own output, and what follows it is no result. */
bool pt_input_line(PtInput *input, PtSlice *line);

/* The line that `unread` starts in. */
int64_t pt_input_line_number(const PtInput *input);

/* Reads what is left, and returns the hash of all the text, in hexadecimal. */
char *pt_input_digest(PtInput *input);

/* Appends no further than PT_REPORT_TEXT_BYTES. `out` may be NULL. */
static inline void pt_report_text_append(GString *out, const char *start, const char *end)
{
    if (out && out->len < PT_REPORT_TEXT_BYTES)
        g_string_append_len(out, start, (gssize)MIN((size_t)(end - start), PT_REPORT_TEXT_BYTES - out->len));
}
