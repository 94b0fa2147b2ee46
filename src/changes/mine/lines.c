#include "changes/mine/lines.h"

#include <xxhash.h>

enum {
    BINARY_PROBE = 8000, /* as in git */
    COMMENT_REACH = 4096,
    STRIDE = 256,
};

PtLines *pt_lines_new(void)
{
    PtLines *lines = g_new0(PtLines, 1);
    lines->bytes = g_string_new(NULL);
    pt_lines_index(lines, NULL, false);
    return lines;
}

void pt_lines_free(PtLines *lines)
{
    if (!lines)
        return;
    g_string_free(lines->bytes, TRUE);
    g_free(lines->starts);
    g_free(lines->hashes);
    g_free(lines);
}

static void reserve(PtLines *lines, uint32_t more)
{
    if (lines->count + more < lines->capacity)
        return;
    lines->capacity = 2 * (lines->count + more) + 1;
    lines->starts = g_renew(uint32_t, lines->starts, lines->capacity);
    lines->hashes = g_renew(uint64_t, lines->hashes, lines->capacity);
}

/* Takes over the lines of `similar`, from its line `*from` on, that stand at `at` too. Returns where they end. */
static size_t copy_alike(PtLines *lines, size_t at, const PtLines *similar, uint32_t *from)
{
    size_t start = similar->starts[*from], same = 0;
    size_t most = MIN(lines->bytes->len - at, similar->bytes->len - start);
    const char *ours = lines->bytes->str + at, *theirs = similar->bytes->str + start;
    while (same + STRIDE <= most && memcmp(ours + same, theirs + same, STRIDE) == 0)
        same += STRIDE;
    /* The last line may lack its LF, and so be only the start of ours. */
    for (; *from + 1 < similar->count && similar->starts[*from + 1] <= start + same; ++*from) {
        reserve(lines, 1);
        lines->starts[lines->count] = (uint32_t)(similar->starts[*from] - start + at);
        lines->hashes[lines->count++] = similar->hashes[*from];
    }
    return at + similar->starts[*from] - start;
}

void pt_lines_index(PtLines *lines, const PtLines *similar, bool too_large)
{
    const char *text = lines->bytes->str;
    size_t size = lines->bytes->len;
    lines->binary =
        too_large || memchr(text, '\0', MIN(size, BINARY_PROBE)) || g_str_has_prefix(text, "version https://git-lfs.");
    lines->count = 0;
    for (size_t at = 0, next = 0; !lines->binary && at < size;) {
        const char *end = memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end + 1 - text) - at : size - at;
        uint64_t hash = XXH3_64bits(text + at, length);
        reserve(lines, 1);
        lines->starts[lines->count] = (uint32_t)at;
        lines->hashes[lines->count++] = hash;
        at += length;
        /* A line that is long enough to be rare finds the way back into step. */
        for (uint32_t line = (uint32_t)next; similar && length > 16 && line < MIN(similar->count, next + 64); line++)
            if (similar->hashes[line] == hash) {
                line++;
                at = copy_alike(lines, at, similar, &line);
                next = line;
                break;
            }
    }
    reserve(lines, 0);
    lines->starts[lines->count] = lines->binary ? 0 : (uint32_t)size;
}

static bool in_block_comment(const char *text, const char *at)
{
    const char *from = at - MIN(at - text, COMMENT_REACH);
    while ((at = memrchr(from, '/', (size_t)(at - from)))) {
        if (at > text && at[-1] == '*')
            return false;
        if (at[1] == '*' && (at == text || g_ascii_isspace(at[-1]))) /* not the glob in a string */
            return true;
    }
    return false;
}

bool pt_line_is_code(const PtLines *lines, uint32_t line, PtCommentSyntax syntax)
{
    PtSlice text = pt_line_at(lines, line);
    pt_slice_take_run(&text, G_ASCII_SPACE);
    if (text.at == text.end)
        return false;
    if (syntax != PT_SYNTAX_SLASHES)
        return syntax == PT_SYNTAX_PLAIN || !pt_slice_starts(text, syntax == PT_SYNTAX_HASH ? "#" : "--");
    if (pt_slice_starts(text, "//"))
        return false;
    if (!pt_slice_starts(text, "/*") && !in_block_comment(lines->bytes->str, text.at))
        return true;
    const char *close = pt_slice_find(text, "*/");
    pt_slice_take_last_run(&text, G_ASCII_SPACE);
    return close && close + 2 < text.end;
}

static bool opens_last_comment(PtSlice rest, PtCommentSyntax syntax)
{
    if (syntax != PT_SYNTAX_SLASHES)
        return syntax != PT_SYNTAX_PLAIN && pt_slice_starts(rest, syntax == PT_SYNTAX_HASH ? "# " : "-- ");
    return pt_slice_starts(rest, "//") || (pt_slice_starts(rest, "/*") && pt_slice_find(rest, "*/") == rest.end - 2);
}

static uint64_t loose_hash(PtSlice text, PtCommentSyntax syntax)
{
    pt_slice_take_run(&text, G_ASCII_SPACE);
    pt_slice_take_last_run(&text, G_ASCII_SPACE);
    uint64_t hash = 0;
    char quote = 0;
    for (bool spaced = false; text.at < text.end; text.at++) {
        char byte = *text.at;
        if (spaced && !quote && opens_last_comment(text, syntax))
            break;
        if (byte == '"' || byte == '\'')
            quote = (char)(quote == byte ? 0 : quote ? quote : byte);
        spaced = g_ascii_isspace(byte);
        if (!spaced)
            hash = (hash ^ (uint8_t)byte) * 0x100000001b3U + (hash >> 47);
    }
    return hash;
}

void pt_diff_loosely(const PtLines *before, const PtLines *after, PtEdit edit, PtCommentSyntax syntax, GArray *edits)
{
    if (!edit.old_count || !edit.new_count) {
        g_array_append_val(edits, edit);
        return;
    }
    g_autofree uint64_t *hashes = g_new(uint64_t, (size_t)edit.old_count + edit.new_count);
    for (uint32_t i = 0; i < edit.old_count; i++)
        hashes[i] = loose_hash(pt_line_at(before, edit.old_at + i), syntax);
    for (uint32_t i = 0; i < edit.new_count; i++)
        hashes[edit.old_count + i] = loose_hash(pt_line_at(after, edit.new_at + i), syntax);
    guint first = edits->len;
    pt_diff(hashes, edit.old_count, hashes + edit.old_count, edit.new_count, edits);
    for (guint i = first; i < edits->len; i++) {
        g_array_index(edits, PtEdit, i).old_at += edit.old_at;
        g_array_index(edits, PtEdit, i).new_at += edit.new_at;
    }
}
