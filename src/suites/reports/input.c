#include "suites/reports/input.h"

#include "base/error.h"
#include "base/text.h"

#include <xxhash.h>

PtInput pt_input(PtSource *source, const char *name)
{
    PtInput input = {.name = name, .source = source, .buffer = g_malloc(1), .hash = XXH3_createState()};
    input.unread = (PtSlice){input.buffer, input.buffer};
    XXH3_128bits_reset(input.hash);
    return input;
}

void pt_input_clear(PtInput *input)
{
    g_free(input->buffer);
    g_clear_error(&input->error);
    XXH3_freeState(input->hash);
}

static int64_t lines_read(const PtInput *input)
{
    return input->lines_dropped + pt_count_line_ends(input->buffer, (size_t)(input->unread.at - input->buffer));
}

int64_t pt_input_line_number(const PtInput *input)
{
    return 1 + lines_read(input);
}

bool pt_input_more(PtInput *input)
{
    if (!input->source)
        return false;
    size_t kept = pt_slice_length(input->unread), filled = kept;
    if (kept >= PT_REPORT_MAX_TOKEN_BYTES) {
        input->source = NULL;
        return pt_fail(&input->error, PT_ERROR_LIMIT,
                       "%s:%" G_GINT64_FORMAT
                       ": one tag or line is longer than 64 MB; have the runner write less there",
                       input->name, pt_input_line_number(input));
    }
    input->lines_dropped = lines_read(input);
    memmove(input->buffer, input->unread.at, kept);
    while (filled <= 2 * kept && filled < PT_REPORT_MAX_TOKEN_BYTES) {
        const char *bytes;
        size_t size;
        if (!pt_source_read(input->source, &bytes, &size, &input->error) || !size) {
            input->source = NULL;
            break;
        }
        if (filled + size > input->capacity) {
            input->capacity = 2 * (filled + size);
            input->buffer = g_realloc(input->buffer, input->capacity);
        }
        memcpy(input->buffer + filled, bytes, size);
        XXH3_128bits_update(input->hash, bytes, size);
        filled += size;
    }
    input->unread = (PtSlice){input->buffer, input->buffer + filled};
    return filled > kept;
}

static char line_end(PtInput *input)
{
    if (!input->knows_line_ends) {
        pt_input_want(input, PT_REPORT_OPENING_BYTES);
        PtSlice text = input->unread;
        pt_slice_trim(&text, "\r\n"); /* an editor may have added a last LF */
        input->ends_lines_with_cr = pt_slice_find(text, "\r") && !pt_slice_find(text, "\n");
        input->knows_line_ends = true;
    }
    return input->ends_lines_with_cr ? '\r' : '\n';
}

bool pt_input_line(PtInput *input, PtSlice *line)
{
    const char *end, mark = line_end(input);
    while (!(end = memchr(input->unread.at, mark, pt_slice_length(input->unread))) && pt_input_more(input))
        continue;
    if (!end && (input->error || !pt_slice_length(input->unread)))
        return false;
    *line = (PtSlice){input->unread.at, end ? end : input->unread.end};
    input->unread.at = end ? end + 1 : input->unread.end;
    pt_slice_trim(line, "\r\n");
    return true;
}

char *pt_input_digest(PtInput *input)
{
    do
        input->unread.at = input->unread.end;
    while (pt_input_more(input));
    XXH128_hash_t hash = XXH3_128bits_digest(input->hash);
    return g_strdup_printf("%016llx%016llx", (unsigned long long)hash.high64, (unsigned long long)hash.low64);
}
