#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <xxhash.h>

#define ESC '\x1b'
#define REPLACEMENT_CHARACTER 0xFFFD
#define ELLIPSIS "…"

/* Parameter and intermediate bytes, then one final byte (ECMA-48, 5.4). */
static size_t sequence_end(const char *text, size_t length, size_t at, char last_inner)
{
    while (at < length && text[at] >= ' ' && text[at] <= last_inner)
        at++;
    return at < length && text[at] > last_inner && text[at] <= '~' ? at + 1 : at;
}

/* A control string ends at BEL or ESC \. A broken one must not swallow the lines after it. */
static size_t control_string_end(const char *text, size_t length)
{
    for (size_t at = 2; at < length; at++) {
        if (text[at] == '\a')
            return at + 1;
        if (text[at] == ESC)
            return at + 1 < length && text[at + 1] == '\\' ? at + 2 : at;
        if (text[at] == '\n')
            return at;
    }
    return length;
}

size_t pt_text_escape_length(const char *text, size_t length)
{
    static const char note[] = "\x1b[8mha:";
    if (length < 2)
        return length;
    switch (text[1]) {
    case '[':
        if (length >= strlen(note) && memcmp(text, note, strlen(note)) == 0) {
            const char *close = memchr(text + 1, ESC, length - 1);
            return close ? sequence_end(text, length, MIN((size_t)(close - text) + 2, length), '?') : length;
        }
        return sequence_end(text, length, 2, '?');
    case ']':
    case '_':
    case 'P':
    case '^':
    case 'X':
        return control_string_end(text, length);
    default:
        return sequence_end(text, length, 1, '/');
    }
}

static size_t character_width(gunichar character)
{
    if (character < 0x80)
        return 1;
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t pt_text_width(const char *text, gssize length)
{
    const char *end = text + (length < 0 ? strlen(text) : (size_t)length);
    size_t width = 0;
    for (; text < end && (guchar)*text < 0x80; text++)
        width++;
    for (; text < end; text = g_utf8_next_char(text))
        width += character_width(g_utf8_get_char(text));
    return width;
}

void pt_text_append_printable(GString *out, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        if (text[at] >= ' ' && text[at] <= '~') {
            size_t start = at;
            while (at < length && text[at] >= ' ' && text[at] <= '~')
                at++;
            g_string_append_len(out, text + start, (gssize)(at - start));
            continue;
        }
        if (text[at] == ESC) {
            at += pt_text_escape_length(text + at, length - at);
            continue;
        }
        gunichar character = (guchar)text[at];
        if (character >= 0x80)
            character = g_utf8_get_char_validated(text + at, (gssize)(length - at));
        bool valid = g_unichar_validate(character);
        at += valid ? (size_t)g_unichar_to_utf8(character, NULL) : 1;
        if (!valid)
            g_string_append_unichar(out, REPLACEMENT_CHARACTER);
        else if (g_unichar_isspace(character))
            g_string_append_c(out, ' ');
        else if (!g_unichar_iscntrl(character) && g_unichar_type(character) != G_UNICODE_FORMAT)
            g_string_append_unichar(out, character);
    }
}

/* Where the next space that disarms a CI command goes, past `after`; 0 if none does. */
static size_t next_command_break(const char *text, size_t after)
{
    static const struct {
        const char *marker; /* ends in one of `endings` */
        size_t before_space;
    } commands[] = {
        {"##[", 2},           {"##vso[", 2},        {"##teamcity[", 2},   {"section_start:", 13},
        {"section_end:", 11}, {"travis_fold:", 11}, {"travis_time:", 11},
    };
    static const char endings[] = "[:";
    for (const char *last = text + after; (last = strpbrk(last, endings)); last++) {
        size_t end = (size_t)(last + 1 - text);
#pragma GCC unroll 8
        for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
            size_t length = strlen(commands[i].marker), start = end - length;
            if (length <= end && text[start] == commands[i].marker[0] && start + commands[i].before_space > after &&
                g_ascii_strncasecmp(text + start, commands[i].marker, length) == 0)
                return start + commands[i].before_space;
        }
    }
    return 0;
}

/* Some commands count only at the start of a line, so `std::vector` can stay as it is. */
static size_t leading_command_break(const char *text, size_t length)
{
    size_t indent = 0;
    while (indent < length && text[indent] == ' ')
        indent++;
    return length - indent >= 2 && memcmp(text + indent, "::", 2) == 0 ? indent + 1 : 0;
}

static void disarm_commands(GString *out, size_t start)
{
    size_t space = leading_command_break(out->str + start, out->len - start), copied = 0;
    if (!space && !(space = next_command_break(out->str + start, 0)))
        return;
    g_autofree char *text = g_strdup(out->str + start);
    g_string_truncate(out, start);
    for (; space; copied = space, space = next_command_break(text, space))
        g_string_append_c(g_string_append_len(out, text + copied, (gssize)(space - copied)), ' ');
    g_string_append(out, text + copied);
}

static void clip(GString *out, size_t start, size_t width)
{
    size_t used = 0;
    size_t cut = start;
    for (const char *at = out->str + start; *at; at = g_utf8_next_char(at)) {
        if (used < width)
            cut = (size_t)(at - out->str);
        used += character_width(g_utf8_get_char(at));
        if (used > width) {
            g_string_truncate(out, cut);
            g_string_append(out, ELLIPSIS);
            return;
        }
    }
}

void pt_text_append_safe(GString *out, const char *text, gssize length, size_t width)
{
    size_t start = out->len;
    pt_text_append_printable(out, text, length < 0 ? strlen(text) : (size_t)length);
    disarm_commands(out, start);
    if (width && out->len - start > width) /* no character is wider than its bytes */
        clip(out, start, width);
}

char *pt_text_safe(const char *text, gssize length, size_t width)
{
    GString *out = g_string_new(NULL);
    pt_text_append_safe(out, text, length, width);
    return g_string_free(out, FALSE);
}

int64_t pt_count_line_ends(const char *text, size_t size)
{
    enum {
        BLOCK = 192
    }; /* a fixed count that fits a byte lets the compiler use vectors */
    int64_t count = 0;
    size_t at = 0;
    for (; at + BLOCK <= size; at += BLOCK) {
        uint8_t in_block = 0;
        for (size_t i = 0; i < BLOCK; i++)
            in_block += text[at + i] == '\n';
        count += in_block;
    }
    for (; at < size; at++)
        count += text[at] == '\n';
    return count;
}

guint pt_text_hash(const void *text)
{
    return (guint)XXH3_64bits(text, strlen(text));
}
