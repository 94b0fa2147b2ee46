/* The pattern of cl100k_base, written out so that it also takes bytes that are not UTF-8:
 *
 *     '(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+
 *     |\s++$|\s*[\r\n]|\s+(?!\S)|\s */
#include "logs/study/bpe.h"

#include <string.h>

typedef enum {
    END,
    LETTER,
    NUMBER,
    SPACE,
    NEWLINE,
    MARK,
} Class;

typedef struct {
    Class class;
    const char *next;
} Character;

static Character wide_character(const char *at, const char *end)
{
    gunichar code = g_utf8_get_char_validated(at, end - at);
    if (!g_unichar_validate(code))
        return (Character){MARK, at + 1};
    GUnicodeType type = g_unichar_type(code);
    Class class = MARK;
    if (g_unichar_isalpha(code))
        class = LETTER;
    else if (type == G_UNICODE_DECIMAL_NUMBER || type == G_UNICODE_LETTER_NUMBER || type == G_UNICODE_OTHER_NUMBER)
        class = NUMBER;
    else if (g_unichar_isspace(code) || code == 0x85)
        class = SPACE;
    return (Character){class, g_utf8_next_char(at)};
}

static inline Character character(const char *at, const char *end)
{
    if (at == end)
        return (Character){END, end};
    if (g_ascii_isalnum(*at))
        return (Character){*at > '9' ? LETTER : NUMBER, at + 1};
    if (*at & 0x80)
        return wide_character(at, end);
    if (*at == '\n' || *at == '\r')
        return (Character){NEWLINE, at + 1};
    return (Character){g_ascii_isspace(*at) || *at == '\v' ? SPACE : MARK, at + 1};
}

static inline const char *skip(const char *at, const char *end, Class class, size_t most)
{
    for (Character next = character(at, end); most && next.class == class; next = character(at, end), most--)
        at = next.next;
    return at;
}

static size_t contraction(const char *text, size_t length)
{
    static const char *const endings[] = {"'s", "'d", "'m", "'t", "'ll", "'ve", "'re"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (strlen(endings[i]) <= length && g_ascii_strncasecmp(text, endings[i], strlen(endings[i])) == 0)
            return strlen(endings[i]);
    return 0;
}

static const char *white_space(const char *text, const char *end)
{
    const char *at = text, *last = text, *after_newline = NULL;
    for (Character next = character(at, end); next.class == SPACE || next.class == NEWLINE; next = character(at, end)) {
        last = at;
        at = next.next;
        after_newline = next.class == NEWLINE ? at : after_newline;
    }
    if (at < end && after_newline)
        return after_newline;
    return at == end || last == text ? at : last;
}

size_t pt_bpe_piece(const char *text, size_t length)
{
    size_t ending = *text == '\'' ? contraction(text, length) : 0;
    if (ending)
        return ending;
    const char *end = text + length;
    Character first = character(text, end);
    if (first.class == NUMBER)
        return (size_t)(skip(first.next, end, NUMBER, 2) - text);
    Class second = character(first.next, end).class;
    if (first.class == LETTER || (first.class != NEWLINE && second == LETTER))
        return (size_t)(skip(first.next, end, LETTER, length) - text);
    if (first.class == MARK || (*text == ' ' && second == MARK))
        return (size_t)(skip(skip(first.next, end, MARK, length), end, NEWLINE, length) - text);
    return (size_t)(white_space(text, end) - text);
}
