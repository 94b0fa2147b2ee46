#include "base/output/formula.h"

#include "base/numbers.h"

#include <glib.h>

/* A spreadsheet may drop these from the start of a cell. */
static bool is_padding(gunichar character)
{
    return character == '\'' || g_unichar_isspace(character) || g_unichar_iscntrl(character) ||
           g_unichar_type(character) == G_UNICODE_FORMAT;
}

/* A full-width, small or raised sign counts as the plain one. */
static gunichar plain_form(gunichar character)
{
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    if (g_unichar_fully_decompose(character, TRUE, parts, G_N_ELEMENTS(parts)) == 1)
        character = parts[0];
    return character == 0x2212 ? '-' : character;
}

bool pt_formula_needs_guard(const char *text, size_t length)
{
    if (!length || g_ascii_isalnum(*text))
        return false;
    for (const char *at = text, *end = text + length; at < end; at = g_utf8_next_char(at)) {
        gunichar character = *at ? g_utf8_get_char_validated(at, end - at) : 0;
        if (!g_unichar_validate(character))
            return false;
        if (character == '\t' || character == '\r')
            return true;
        if (is_padding(character))
            continue;
        double number;
        character = plain_form(character);
        return character == '=' || character == '@' ||
               ((character == '+' || character == '-') && !pt_number_parse_plain(text, length, '.', &number));
    }
    return false;
}

size_t pt_formula_part_length(const char *text, size_t length)
{
    for (size_t at = 0; at < length; at++)
        if (text[at] == ';' || text[at] == '\t' || text[at] == '\n' || text[at] == '\r')
            return at + 1;
    return length;
}

bool pt_formula_part_needs_guard(const char *part, size_t length)
{
    return pt_formula_needs_guard(part, length) &&
           (memchr(part, '(', length) || memchr(part, '|', length) || memchr(part, '!', length));
}

size_t pt_formula_unguard_parts(char *text, size_t length)
{
    if (!memchr(text, '\'', length))
        return length;
    size_t kept = pt_formula_part_length(text, length);
    for (size_t at = kept, part; at < length; at += part) {
        part = pt_formula_part_length(text + at, length - at);
        size_t guard = text[at] == '\'' && pt_formula_part_needs_guard(text + at + 1, part - 1);
        memmove(text + kept, text + at + guard, part - guard);
        kept += part - guard;
    }
    return kept;
}
