#include "base/units.h"

#include "base/numbers.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *names; /* each between spaces */
    double size;
} Unit;

static const Unit time_units[] = {
    {" ns ", 1e-9},
    {" us ", 1e-6},
    {" ms msec millisecond milliseconds ", 1e-3},
    {" s sec secs second seconds ", 1},
    {" m min mins minute minutes ", 60},
    {" h hr hrs hour hours ", 3600},
    {" d day days ", 86400},
    {" w week weeks ", 7 * 86400},
    {" y year years ", 365 * 86400},
    {NULL, 0},
};

static const Unit size_units[] = {
    {" b byte bytes ", 1},  {" k kb kib ", 0x1p10}, {" m mb mib ", 0x1p20},
    {" g gb gib ", 0x1p30}, {" t tb tib ", 0x1p40}, {NULL, 0},
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t");
}

/* Reads a number with no sign, and the spaces around it. 1,5 is read; 1,500 is ambiguous, and is not. */
static bool read_amount(const char **text, double *amount)
{
    const char *at = skip_spaces(*text);
    size_t length = strspn(at, "0123456789.,");
    if (g_ascii_tolower(at[length]) == 'e')
        length += 1 + strspn(at + length + 1, "+-0123456789");
    char mark = memchr(at, ',', length) ? '\0' : '.';
    *text = skip_spaces(at + length);
    return pt_number_parse(at, length, &mark, amount) == PT_NUMBER_VALID && *amount >= 0; /* "1e3-" is not */
}

/* Returns the size of the unit that `*text` starts with, or 0. */
static double read_unit(const char **text, const Unit *units)
{
    char word[20] = " ";
    size_t length = 1;
    while (g_ascii_isalpha(**text) && length < sizeof word - 2)
        word[length++] = g_ascii_tolower(*(*text)++);
    word[length] = ' ';
    *text = skip_spaces(*text);
    while (units->names && !strstr(units->names, word))
        units++;
    return units->size;
}

static bool read_clock(const char *text, double *seconds)
{
    for (int parts = 1; parts <= 3; parts++, text++) {
        double amount;
        if (!read_amount(&text, &amount) || (parts > 1 && amount >= 60))
            return false;
        *seconds = *seconds * 60 + amount;
        if (*text != ':')
            return !*text;
    }
    return false;
}

static bool read_time_terms(const char *text, double *seconds)
{
    do {
        double amount, unit;
        if (!read_amount(&text, &amount) || (unit = read_unit(&text, time_units)) == 0)
            return false;
        *seconds += amount * unit;
    } while (*text);
    return true;
}

static bool refuse(GError **error, const char *text, const char *what, const char *examples)
{
    g_autofree char *safe = pt_text_safe(text, -1, 40);
    return pt_fail(error, PT_ERROR_USAGE, "\"%s\" is not %s; write it like %s", safe, what, examples);
}

bool pt_duration_parse(const char *text, double *seconds, GError **error)
{
    double on_clock = 0, in_terms = 0;
    bool is_clock = read_clock(text, &on_clock);
    if (!(is_clock || read_time_terms(text, &in_terms)) || (is_clock ? on_clock : in_terms) > 1e12)
        return refuse(error, text, "a duration", "90s, 10m, 1h30m or 7d");
    *seconds = is_clock ? on_clock : in_terms;
    return true;
}

bool pt_size_parse(const char *text, uint64_t *bytes, GError **error)
{
    const char *at = text;
    double amount, unit = 1;
    if (!read_amount(&at, &amount) || (*at && (unit = read_unit(&at, size_units)) == 0) || *at ||
        amount * unit >= 0x1p63)
        return refuse(error, text, "a size", "4096, 64KB, 256MB or 1.5GB");
    *bytes = (uint64_t)llround(amount * unit);
    return true;
}

bool pt_share_parse(const char *text, double *share, GError **error)
{
    const char *at = text;
    double amount = 0;
    bool is_number = read_amount(&at, &amount);
    if (*at == '%') {
        amount /= 100;
        at = skip_spaces(at + 1);
    }
    if (!is_number || *at || amount > 1)
        return refuse(error, text, "a share from 0% to 100%", "5% or 0.05");
    *share = amount;
    return true;
}

static PtUnitText G_GNUC_PRINTF(1, 2) unit_text(const char *format, ...)
{
    PtUnitText result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static PtUnitText rounded_text(double value, double steps_per_one, const char *unit)
{
    char number[PT_NUMBER_SIZE];
    pt_number_format(round(value * steps_per_one) / steps_per_one, number);
    return unit_text("%s%s", number, unit);
}

PtUnitText pt_duration_format(double seconds)
{
    static const struct {
        double small_size;
        int per_large;
        char large, small;
        double limit; /* in small units */
    } pairs[] = {{1, 60, 'm', 's', 3600}, {60, 60, 'h', 'm', 1440}, {3600, 24, 'd', 'h', 1e15}};
    double size = fabs(seconds);
    if (size > 0 && size < 0.9995)
        return rounded_text(seconds * 1000, size < 0.01 ? 10 : 1, "ms");
    if (size < 59.5)
        return rounded_text(seconds, size < 10 ? 10 : 1, "s");
    const char *sign = seconds < 0 ? "-" : "";
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        double count = round(size / pairs[i].small_size);
        if (!(count < pairs[i].limit))
            continue;
        long long large = (long long)count / pairs[i].per_large, small = (long long)count % pairs[i].per_large;
        return small ? unit_text("%s%lld%c %lld%c", sign, large, pairs[i].large, small, pairs[i].small)
                     : unit_text("%s%lld%c", sign, large, pairs[i].large);
    }
    return unit_text("-");
}

PtUnitText pt_size_format(uint64_t bytes)
{
    static const char *const units[] = {" B", " KB", " MB", " GB", " TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1023.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        size /= 1024;
    return rounded_text(size, size < 100 ? 10 : 1, units[unit]);
}

PtUnitText pt_share_format(double share)
{
    if (!isfinite(share))
        return unit_text("-");
    return rounded_text(share * 100, fabs(share) < 0.01 || (share > 0.999 && share < 1) ? 100 : 10, "%");
}

PtUnitText pt_count_format(int64_t count)
{
    char digits[PT_NUMBER_SIZE];
    size_t length = pt_integer_format(count, digits);
    PtUnitText result = {{0}};
    char *out = result.text;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && digits[i - 1] != '-' && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

bool pt_part_parse(const char *text, unsigned limit, unsigned *part, unsigned *parts)
{
    g_auto(GStrv) sides = g_strsplit(text, "/", 2);
    guint64 chosen = 0, count = 0;
    if (g_strv_length(sides) != 2 || !g_ascii_string_to_unsigned(sides[1], 10, 1, limit, &count, NULL) ||
        !g_ascii_string_to_unsigned(sides[0], 10, 1, count, &chosen, NULL))
        return false;
    *part = (unsigned)chosen;
    *parts = (unsigned)count;
    return true;
}
