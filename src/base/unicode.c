#include "base/unicode.h"

#include <stdbool.h>

enum {
    USUAL_PIECE = 64,
    LONGEST_PIECE = 256 /* no script puts so many marks on one letter */
};

/* Hangul's vowels and final consonants have no width. */
static bool joins_the_last(gunichar character)
{
    return g_unichar_ismark(character) || g_unichar_iszerowidth(character);
}

/* The bytes of whole letters at `text`; 0 at a bad byte. */
static size_t piece_length(const char *text)
{
    size_t length = 0;
    while (text[length] && length < LONGEST_PIECE) {
        gunichar character = g_utf8_get_char_validated(text + length, -1);
        if (!g_unichar_validate(character) || (length >= USUAL_PIECE && !joins_the_last(character)))
            break;
        length += (size_t)g_unichar_to_utf8(character, NULL);
    }
    return length;
}

char *pt_unicode_normalize(const char *text, GNormalizeMode mode)
{
    GString *normal = g_string_new(NULL);
    while (*text) {
        /* The last letter of an ASCII run may bear the mark that follows it. */
        size_t plain = 0;
        while (text[plain] && (guchar)text[plain] < 0x80 && (guchar)text[plain + 1] < 0x80)
            plain++;
        size_t length = plain ? plain : piece_length(text);
        g_autofree char *piece = plain || !length ? NULL : g_utf8_normalize(text, (gssize)length, mode);
        length = MAX(length, 1);
        g_string_append_len(normal, piece ? piece : text, piece ? -1 : (gssize)length);
        text += length;
    }
    return g_string_free(normal, FALSE);
}

void pt_unicode_compose(char **text)
{
    if (!*text || g_str_is_ascii(*text))
        return;
    g_autofree char *typed = *text;
    *text = pt_unicode_normalize(typed, G_NORMALIZE_NFC);
}
