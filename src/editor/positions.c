#include "editor/positions.h"

#include "base/unicode.h"
#include "changes/mine/lines.h"

#include <xxhash.h>

static PtSlice trimmed_line(const PtLines *lines, uint32_t line)
{
    PtSlice text = pt_line_at(lines, line);
    pt_slice_take_run(&text, G_ASCII_SPACE);
    pt_slice_take_last_run(&text, G_ASCII_SPACE);
    return text;
}

/* A line stays the same line under other line ends or another indent. Editors do not count a byte order mark. */
static PtLines *split(GBytes *bytes)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    PtLines *lines = pt_lines_new();
    g_string_append_len(lines->bytes, text, (gssize)size);
    if (g_str_has_prefix(lines->bytes->str, PT_BYTE_ORDER_MARK))
        g_string_erase(lines->bytes, 0, (gssize)strlen(PT_BYTE_ORDER_MARK));
    pt_lines_index(lines, NULL, false);
    for (uint32_t i = 0; i < lines->count; i++) {
        PtSlice line = trimmed_line(lines, i);
        lines->hashes[i] = XXH3_64bits(line.at, (size_t)(line.end - line.at));
    }
    return lines;
}

static unsigned count_utf16_units(const char *start, const char *end)
{
    g_autofree char *valid = g_utf8_make_valid(start, end - start);
    glong units = 0;
    g_free(g_utf8_to_utf16(valid, -1, NULL, &units, NULL));
    return (unsigned)units;
}

PtLineSpot pt_line_follow(GBytes *then, GBytes *now, unsigned line)
{
    g_autoptr(PtLines) before = split(then);
    g_autoptr(PtLines) after = split(now);
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(PtEdit));
    pt_diff(before->hashes, before->count, after->hashes, after->count, edits);
    uint32_t old = MAX(line, 1) - 1;
    PtLineSpot spot = {.line = old};
    for (guint i = 0; i < edits->len && g_array_index(edits, PtEdit, i).old_at <= old; i++) {
        PtEdit edit = g_array_index(edits, PtEdit, i);
        uint32_t into = old - edit.old_at;
        spot.edited = into < edit.old_count;
        spot.line = edit.new_at +
                    (spot.edited ? MIN(into, MAX(edit.new_count, 1) - 1) : into - edit.old_count + edit.new_count);
    }
    spot.line = MIN(spot.line, MAX(after->count, 1) - 1);
    if (after->count) {
        const char *start = pt_line_at(after, spot.line).at;
        PtSlice text = trimmed_line(after, spot.line);
        spot.start = text.at < text.end ? count_utf16_units(start, text.at) : 0;
        spot.end = spot.start + count_utf16_units(text.at, text.end);
    }
    return spot;
}
