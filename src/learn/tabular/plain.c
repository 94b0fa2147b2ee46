#include "learn/tabular/plain.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/unicode.h"

#include <math.h>
#include <string.h>

enum {
    ESCAPE = 0x1b,
    LONGEST_PROSE = 1 << 15, /* bytes; far more than the n-grams that are read of a text */
};

/* Composing has made every other kind of space a plain one. */
static void tidy(char *text)
{
    char *end = text;
    for (const char *at = g_strstrip(text); *at; at++)
        if (!g_ascii_isspace(*at) || !g_ascii_isspace(at[1]))
            *end++ = g_ascii_isspace(*at) ? (char)' ' : *at;
    end -= end - text > 1 && end[-1] == '.' && !g_ascii_ispunct(end[-2]);
    *end = '\0';
}

char *pt_value_key(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    g_autofree char *key = pt_unicode_normalize(folded, G_NORMALIZE_ALL_COMPOSE);
    tidy(key);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double number;
    /* Only a whole number, as versions 1.1 and 1.10 differ. */
    if (pt_value_number(key, &number) && number == floor(number) && fabs(number) < 1e15)
        return g_strdup(g_ascii_formatd(digits, sizeof digits, "%.0f", number + 0.0));
    return g_steal_pointer(&key);
}

bool pt_value_number(const char *text, double *number)
{
    size_t length = strlen(text);
    return pt_number_parse_plain(text, length, '.', number) || pt_number_parse_plain(text, length, ',', number);
}

/* GLib counts emoji as punctuation, but they say as much as words do. */
static bool parts_words(gunichar letter)
{
    return g_unichar_isspace(letter) || (g_unichar_ispunct(letter) && g_unichar_type(letter) != G_UNICODE_OTHER_SYMBOL);
}

/* The ASCII capitals beside another capital go down with it, or CAFÉ would be read as a word of two parts. */
static void append_lowered(GString *plain, gunichar letter, char *rest)
{
    for (size_t i = plain->len; g_unichar_isupper(letter) && i > 0 && g_ascii_isupper(plain->str[i - 1]); i--)
        plain->str[i - 1] = g_ascii_tolower(plain->str[i - 1]);
    for (; g_unichar_isupper(letter) && g_ascii_isupper(*rest); rest++)
        *rest = g_ascii_tolower(*rest);
    g_string_append_unichar(plain, g_unichar_tolower(letter));
}

const char *pt_plain_prose(const char *text, char **copy)
{
    if (!text || (g_str_is_ascii(text) && !strchr(text, ESCAPE)))
        return text;
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST_PROSE));
    g_autofree char *composed = pt_unicode_normalize(valid, G_NORMALIZE_ALL_COMPOSE);
    const char *end = composed + strlen(composed);
    GString *plain = g_string_sized_new((size_t)(end - composed));
    for (char *at = composed; at < end;) {
        gunichar letter = g_utf8_get_char_validated(at, end - at); /* an escape sequence may end within one */
        if (letter < 0x80 && letter != ESCAPE)
            g_string_append_c(plain, *at);
        else if (parts_words(letter))
            g_string_append_c(plain, ' ');
        else if (g_unichar_isprint(letter))
            append_lowered(plain, letter, g_utf8_next_char(at));
        at += letter == ESCAPE ? pt_text_escape_length(at, (size_t)(end - at)) : (size_t)(g_utf8_next_char(at) - at);
    }
    return *copy = g_string_free(plain, FALSE);
}
