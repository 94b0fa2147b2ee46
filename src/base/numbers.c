#include "base/numbers.h"

#include "base/slice.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#define MAX_NUMBER_LENGTH 400
#define MAX_EXACT_DIGITS 19
#define SIGNIFICANT_DIGITS 9

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};

static inline const char *read_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t value = *digits;
    for (; at < end && (unsigned char)(*at - '0') <= 9; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    *digits = value;
    return at;
}

/* digits / 10^places, where `digits` is too long for a double. The remainder breaks a tie in rounding. */
static double divide_exactly(uint64_t digits, size_t places)
{
    uint64_t divisor = (uint64_t)powers_of_ten[places];
    int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    unsigned __int128 dividend = (unsigned __int128)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    bool inexact = (unsigned __int128)quotient * divisor != dividend;
    uint64_t scale_bits = (uint64_t)(1023 - shift) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (double)(quotient | inexact) * scale;
}

static G_GNUC_NO_INLINE bool parse_with_library(const char *text, size_t length, char mark, double *value)
{
    char copy[MAX_NUMBER_LENGTH + 1];
    if (length > MAX_NUMBER_LENGTH)
        return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    char *point = memchr(copy, mark, length);
    if (point)
        *point = '.';
    char *end;
    *value = g_ascii_strtod(copy, &end);
    return end == copy + length && isfinite(*value);
}

bool pt_number_parse_plain(const char *text, size_t length, char mark, double *value)
{
    if (!length)
        return false;
    const char *end = text + length;
    const char *start = text + (*text == '-' || *text == '+');
    uint64_t digits = 0;
    const char *at = read_digits(start, end, &digits);
    size_t count = (size_t)(at - start);
    size_t places = 0;
    if (at < end && *at == mark && mark) {
        const char *fraction = at + 1;
        at = read_digits(fraction, end, &digits);
        places = (size_t)(at - fraction);
        count += places;
    }
    if (!count || (at < end && (*at | 0x20) != 'e'))
        return false;
    if (at < end || count > MAX_EXACT_DIGITS)
        return parse_with_library(text, length, mark, value);
    double size =
        digits < (UINT64_C(1) << 53) ? (double)(int64_t)digits / powers_of_ten[places] : divide_exactly(digits, places);
    *value = *text == '-' ? -size : size;
    return true;
}

bool pt_number_looks_grouped(const char *text, size_t length, char mark)
{
    if (length < 5 || text[length - 4] != mark)
        return false;
    size_t sign = *text == '-' || *text == '+';
    return length - sign >= 5 && length - sign <= 7 && text[sign] != '0' && g_ascii_isdigit(text[length - 3]) &&
           g_ascii_isdigit(text[length - 2]);
}

/* A number without what surrounds it, and with one kind of space between thousands. */
typedef struct {
    char text[MAX_NUMBER_LENGTH + 1];
    size_t length;
    double divisor; /* carries the sign */
} Bare;

static bool strip_last(Bare *bare, char last)
{
    if (!bare->length || bare->text[bare->length - 1] != last)
        return false;
    bare->text[--bare->length] = '\0';
    return true;
}

static bool strip_first(Bare *bare, char first)
{
    if (bare->text[0] != first)
        return false;
    memmove(bare->text, bare->text + 1, bare->length--);
    return true;
}

static char ascii_for(gunichar character)
{
    if (character == 0x2212)
        return '-';
    if (character == '\'' || character == 0x2019 || character == 0xA0 || character == 0x202F || character == 0x2009)
        return ' ';
    if (character >= 0xFF01 && character <= 0xFF5E) /* full-width forms */
        return (char)(character - 0xFEE0);
    return character < 0x80 ? (char)character : '\0';
}

static bool undress(const char *text, size_t length, Bare *bare)
{
    bare->length = 0;
    bare->divisor = 1;
    if (length > MAX_NUMBER_LENGTH)
        return false;
    for (const char *at = text; at < text + length; at = g_utf8_next_char(at)) {
        char plain = ascii_for(g_utf8_get_char_validated(at, text + length - at));
        if (!plain || !(g_ascii_isdigit(plain) || strchr("+-.,eE ()%", plain)))
            return false;
        bare->text[bare->length++] = plain;
    }
    bare->text[bare->length] = '\0';
    if (strip_last(bare, '%')) {
        bare->divisor = 100;
        strip_last(bare, ' ');
    }
    if (bare->text[0] == '(' && !strip_last(bare, ')'))
        return false;
    if (strip_first(bare, '(') || strip_first(bare, '-') || strip_last(bare, '-'))
        bare->divisor = -bare->divisor;
    else
        strip_first(bare, '+');
    return bare->text[0] != '-' && bare->text[0] != '+';
}

static bool parse_grouped(const Bare *bare, char mark, double *value)
{
    char plain[MAX_NUMBER_LENGTH + 1];
    const char *at = bare->text;
    size_t length = strspn(at, "0123456789");
    char separator = at[length];
    memcpy(plain, at, length);
    at += length;
    if (length >= 1 && length <= 3 && plain[0] != '0' && (separator == ' ' || separator == (mark == '.' ? ',' : '.')))
        for (; *at == separator && strspn(at + 1, "0123456789") == 3; at += 4, length += 3)
            memcpy(plain + length, at + 1, 3);
    length += g_strlcpy(plain + length, at, sizeof plain - length);
    if (!pt_number_parse_plain(plain, length, mark, value))
        return false;
    *value /= bare->divisor;
    return true;
}

PtNumberResult pt_number_parse(const char *text, size_t length, char *mark, double *value)
{
    /* With no mark known, only whole numbers pass here. */
    if (pt_number_parse_plain(text, length, *mark, value))
        return PT_NUMBER_VALID;
    Bare bare;
    if (!undress(text, length, &bare))
        return PT_NUMBER_INVALID;
    if (*mark)
        return parse_grouped(&bare, *mark, value) ? PT_NUMBER_VALID : PT_NUMBER_INVALID;

    double with_comma = 0;
    bool point_fits = parse_grouped(&bare, '.', value);
    bool comma_fits = parse_grouped(&bare, ',', &with_comma);
    if (point_fits && comma_fits)
        return *value == with_comma ? PT_NUMBER_VALID : PT_NUMBER_AMBIGUOUS;
    if (!point_fits && !comma_fits)
        return PT_NUMBER_INVALID;
    *mark = point_fits ? '.' : ',';
    if (comma_fits)
        *value = with_comma;
    return PT_NUMBER_VALID;
}

bool pt_boolean_parse(const char *text, size_t length, bool *value)
{
    static const char *const yes[] = {"1", "true", "yes", "on", "y", "t", "1.0", "wahr", "vrai", "verdadero", NULL};
    static const char *const no[] = {"0", "false", "no", "off", "n", "f", "0.0", "falsch", "faux", "falso", NULL};
    *value = pt_slice_is_any((PtSlice){text, text + length}, yes);
    return *value || pt_slice_is_any((PtSlice){text, text + length}, no);
}

bool pt_value_is_missing(const char *text, size_t length)
{
    static const char *const words[] = {
        "?",         "-",    "--",      "---",     "–",     "—",      "na",    "n/a",    "nan",  "-nan",
        "nat",       "null", "none",    "nil",     "<na>",  "\\N",    "inf",   "-inf",   "+inf", "infinity",
        "-infinity", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", NULL};
    return !length || (length <= strlen("-infinity") && !g_ascii_isdigit(*text) &&
                       pt_slice_is_any((PtSlice){text, text + length}, words));
}

/* Writes digits / 10^places. */
static size_t format_fixed(bool negative, uint64_t digits, int places, char *buffer)
{
    char backwards[PT_NUMBER_SIZE];
    char *end = backwards + sizeof backwards;
    char *at = end;
    *--at = '\0';
    do {
        *--at = (char)('0' + digits % 10);
        digits /= 10;
        if (--places == 0)
            *--at = '.';
    } while (digits || places >= 0);
    if (negative)
        *--at = '-';
    memcpy(buffer, at, (size_t)(end - at));
    return (size_t)(end - at) - 1;
}

size_t pt_integer_format(int64_t value, char buffer[PT_NUMBER_SIZE])
{
    return format_fixed(value < 0, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0, buffer);
}

size_t pt_number_format(double value, char buffer[PT_NUMBER_SIZE])
{
    double size = fabs(value);
    if (size < 1e15 && value == (double)(int64_t)value)
        return pt_integer_format((int64_t)value, buffer);
    if (!(size >= 1e-6 && size < 1e6))
        return strlen(g_ascii_formatd(buffer, PT_NUMBER_SIZE, size < 1 ? "%.9g" : "%.15g", value));

    int places = 3;
    while (size * powers_of_ten[places] < powers_of_ten[SIGNIFICANT_DIGITS - 1])
        places++;
    uint64_t digits = (uint64_t)llrint(size * powers_of_ten[places]);
    for (; places > 0 && digits % 10 == 0; places--)
        digits /= 10;
    return format_fixed(value < 0, digits, places, buffer);
}
