/* ISO 8601 has a fast path, since logs and long tables hold millions. Every other spelling is cut into numbers, a
 * month's name, a time and a zone, and the calendar then says which orders of the numbers are possible. */
#include "base/dates.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define DAY 86400
#define MAX_DATE_LENGTH 80
#define FIRST_SECOND (-62135596800.0) /* of the year 1 */
#define END_SECOND 253402300800.0     /* of the year 9999 */

typedef struct {
    const char *at, *end;
} Scan;

static inline char peek(const Scan *scan, int ahead)
{
    return scan->end - scan->at > ahead ? scan->at[ahead] : '\0';
}

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') <= 9;
}

static inline bool skip(Scan *scan, char c)
{
    if (peek(scan, 0) != c)
        return false;
    scan->at++;
    return true;
}

/* Reads at most `most` digits, and returns how many there were. */
static inline int read_number(Scan *scan, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && is_digit(peek(scan, 0)); count++)
        *value = *value * 10 + (*scan->at++ - '0');
    return count;
}

/* The count of days is Howard Hinnant's days_from_civil. */
static bool midnight(int year, int month, int day, double *seconds)
{
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 ||
        (day > 28 && day > g_date_get_days_in_month((GDateMonth)month, (GDateYear)year)))
        return false;
    year -= month <= 2;
    int day_of_year = (153 * (month > 2 ? month - 3 : month + 9) + 2) / 5 + day - 1;
    int days = year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
    *seconds = (double)days * DAY;
    return true;
}

static double read_fraction(Scan *scan)
{
    if ((peek(scan, 0) != '.' && peek(scan, 0) != ',') || !is_digit(peek(scan, 1)))
        return 0;
    static const double scales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    int digits;
    scan->at++;
    int count = read_number(scan, 9, &digits);
    while (is_digit(peek(scan, 0)))
        scan->at++;
    return digits / scales[count];
}

/* H:MM[:SS[.fff]]. This and read_offset move `scan` only if they succeed. */
static bool read_time(Scan *scan, double *seconds)
{
    Scan ahead = *scan;
    int hour, minute, second = 0;
    double fraction = 0;
    if (!read_number(&ahead, 2, &hour) || !skip(&ahead, ':') || read_number(&ahead, 2, &minute) != 2)
        return false;
    if (peek(&ahead, 0) == ':' && is_digit(peek(&ahead, 1))) {
        ahead.at++;
        if (read_number(&ahead, 2, &second) != 2)
            return false;
        fraction = read_fraction(&ahead);
    }
    if (hour > 24 || minute > 59 || second > 60 || (hour == 24 && (minute || second)))
        return false;
    *seconds = hour * 3600 + minute * 60 + second + fraction;
    *scan = ahead;
    return true;
}

/* +H, +HH, +HHMM or +HH:MM, as seconds east of UTC. */
static bool read_offset(Scan *scan, int *offset)
{
    Scan ahead = *scan;
    int sign = skip(&ahead, '+') ? 1 : skip(&ahead, '-') ? -1 : 0;
    int hours, minutes = 0;
    if (!sign || !read_number(&ahead, 2, &hours))
        return false;
    if (is_digit(peek(&ahead, peek(&ahead, 0) == ':'))) {
        skip(&ahead, ':');
        if (read_number(&ahead, 2, &minutes) != 2)
            return false;
    }
    if (hours > 14 || minutes > 59)
        return false;
    *offset = sign * (hours * 3600 + minutes * 60);
    *scan = ahead;
    return true;
}

size_t pt_date_parse_iso(const char *text, size_t length, double *seconds)
{
    Scan scan = {text, text + length};
    int year, month, day, offset = 0;
    if (read_number(&scan, 4, &year) != 4 || !skip(&scan, '-') || read_number(&scan, 2, &month) != 2 ||
        !skip(&scan, '-') || read_number(&scan, 2, &day) != 2 || !midnight(year, month, day, seconds))
        return 0;
    Scan ahead = scan;
    double time;
    if (!(skip(&ahead, 'T') || skip(&ahead, ' ')) || !read_time(&ahead, &time))
        return (size_t)(scan.at - text);
    if (!skip(&ahead, 'Z'))
        read_offset(&ahead, &offset);
    *seconds += time - offset;
    return (size_t)(ahead.at - text);
}

typedef struct {
    int numbers[3], digits[3], count;
    int month;      /* from a name, or 0 */
    char separator; /* after the first number */
    bool has_time, has_zone;
    double time;
    int offset;
} Parts;

/* Whether `word` is `name` or its start, of three letters or more. */
static bool abbreviates(const char *word, const char *name)
{
    return strlen(word) >= 3 && g_str_has_prefix(name, word);
}

static int month_named(const char *word)
{
    static const char *const names[12][6] = {
        {"january", "januar", "janvier", "enero"},
        {"february", "februar", "février", "febrero"},
        {"march", "märz", "mars", "marzo", "mrz"},
        {"april", "avril", "abril"},
        {"may", "mai", "mayo"},
        {"june", "juni", "juin", "junio"},
        {"july", "juli", "juillet", "julio"},
        {"august", "août", "agosto"},
        {"september", "septembre", "septiembre"},
        {"october", "oktober", "octobre", "octubre"},
        {"november", "novembre", "noviembre"},
        {"december", "dezember", "décembre", "diciembre"},
    };
    for (int month = 0; month < 12; month++)
        for (const char *const *name = names[month]; *name; name++)
            if (abbreviates(word, *name))
                return month + 1;
    return 0;
}

static bool is_filler(const char *word)
{
    static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                           "friday", "saturday", "sunday"};
    static const char *const fillers[] = {"t", "at", "of", "de", "st", "nd", "rd", "th", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(weekdays); i++)
        if (abbreviates(word, weekdays[i]))
            return true;
    return g_strv_contains(fillers, word);
}

static bool take_zone(Parts *parts, const char *word)
{
    static const struct {
        const char *name;
        int hours;
    } zones[] = {{"z", 0},    {"ut", 0},   {"utc", 0},  {"gmt", 0},  {"est", -5}, {"edt", -4}, {"cst", -6},
                 {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"bst", 1},  {"cet", 1},
                 {"cest", 2}, {"eet", 2},  {"eest", 3}, {"msk", 3},  {"jst", 9},  {"kst", 9}};
    for (size_t i = 0; i < G_N_ELEMENTS(zones); i++) {
        if (strcmp(word, zones[i].name) != 0)
            continue;
        if (!parts->has_zone)
            parts->offset = zones[i].hours * 3600;
        return true;
    }
    return false;
}

static bool is_letter(char c)
{
    return g_ascii_isalpha(c) || (unsigned char)c >= 0xC3 || ((unsigned char)c >= 0x80 && (unsigned char)c < 0xC0);
}

/* No-break spaces, which locales put before AM and PM. */
static bool skip_wide_space(Scan *scan)
{
    int length = peek(scan, 0) == '\xC2' && peek(scan, 1) == '\xA0'                              ? 2
                 : peek(scan, 0) == '\xE2' && peek(scan, 1) == '\x80' && peek(scan, 2) == '\xAF' ? 3
                                                                                                 : 0;
    scan->at += length;
    return length > 0;
}

static bool take_word(Parts *parts, Scan *scan)
{
    char word[MAX_DATE_LENGTH + 1];
    size_t length = 0;
    while (is_letter(peek(scan, 0)) || (length == 1 && peek(scan, 0) == '.'))
        if (!skip(scan, '.'))
            word[length++] = g_ascii_tolower(*scan->at++);
    word[length] = '\0';

    if (parts->has_time && (strcmp(word, "am") == 0 || strcmp(word, "pm") == 0)) {
        if (parts->time >= 13 * 3600)
            return false;
        parts->time = fmod(parts->time, 12 * 3600) + (word[0] == 'p' ? 12 * 3600 : 0);
        return true;
    }
    if (is_filler(word) || (parts->has_time && take_zone(parts, word)))
        return true;
    if (parts->month)
        return false;
    parts->month = month_named(word);
    return parts->month != 0;
}

static bool take_number(Parts *parts, Scan *scan)
{
    if (!parts->has_time && read_time(scan, &parts->time)) {
        parts->has_time = true;
        return true;
    }
    if (parts->count == 3)
        return false;
    int digits = read_number(scan, 5, &parts->numbers[parts->count]);
    parts->digits[parts->count++] = digits;
    if (parts->count == 1)
        parts->separator = peek(scan, 0);
    return digits <= 2 || digits == 4;
}

static bool cut_into_parts(Scan scan, Parts *parts)
{
    while (scan.at < scan.end) {
        char c = *scan.at;
        if (skip_wide_space(&scan))
            continue;
        if (parts->has_time && !parts->has_zone && read_offset(&scan, &parts->offset))
            parts->has_zone = true;
        else if (c && strchr(" ,./-()", c))
            scan.at++;
        else if (is_digit(c) ? !take_number(parts, &scan) : !is_letter(c) || !take_word(parts, &scan))
            return false;
    }
    return true;
}

/* Two-digit years run from 1969 to 2068, as in POSIX. */
static bool midnight_from(const Parts *parts, int year_at, int month, int day_at, double *seconds)
{
    int year = parts->numbers[year_at];
    if (parts->digits[year_at] == 2)
        year += year < 69 ? 2000 : 1900;
    return parts->digits[year_at] > 1 && parts->digits[day_at] <= 2 &&
           midnight(year, month, parts->numbers[day_at], seconds);
}

static PtDateResult find_day(const Parts *parts, PtDateOrder *order, double *seconds)
{
    if (parts->count != (parts->month ? 2 : 3))
        return PT_DATE_INVALID;
    bool year_first = parts->digits[0] == 4;
    if (parts->month)
        return midnight_from(parts, !year_first, parts->month, year_first, seconds) ? PT_DATE_VALID : PT_DATE_INVALID;
    if (!parts->separator || !strchr("./-", parts->separator))
        return PT_DATE_INVALID;
    if (year_first || *order == PT_DATE_ORDER_YMD)
        return midnight_from(parts, 0, parts->numbers[1], 2, seconds) ? PT_DATE_VALID : PT_DATE_INVALID;

    double day_first = 0;
    bool day_first_fits = *order != PT_DATE_ORDER_MDY && midnight_from(parts, 2, parts->numbers[1], 0, &day_first);
    bool month_first_fits = *order != PT_DATE_ORDER_DMY && midnight_from(parts, 2, parts->numbers[0], 1, seconds);
    if (!day_first_fits && !month_first_fits)
        return PT_DATE_INVALID;
    if (day_first_fits != month_first_fits)
        *order = day_first_fits ? PT_DATE_ORDER_DMY : PT_DATE_ORDER_MDY;
    else if (day_first != *seconds)
        return PT_DATE_AMBIGUOUS;
    if (day_first_fits)
        *seconds = day_first;
    return PT_DATE_VALID;
}

PtDateResult pt_date_parse(const char *text, size_t length, PtDateOrder *order, double *seconds)
{
    if (length < strlen("1/2/24") || length > MAX_DATE_LENGTH)
        return PT_DATE_INVALID;
    if (pt_date_parse_iso(text, length, seconds) == length)
        return PT_DATE_VALID;
    Parts parts = {0};
    if (!cut_into_parts((Scan){text, text + length}, &parts))
        return PT_DATE_INVALID;
    /* 1.2.10 is a version. */
    if (parts.separator == '.' && !parts.month && !parts.has_time && parts.digits[0] != 4 && parts.digits[2] != 4 &&
        length != strlen("01.02.10"))
        return PT_DATE_INVALID;
    PtDateResult result = find_day(&parts, order, seconds);
    if (result == PT_DATE_VALID)
        *seconds += parts.time - parts.offset;
    return result;
}

double pt_date_from_number(double number)
{
    const double spreadsheet_days_to_1970 = 25569;
    if (number >= spreadsheet_days_to_1970 && number < 80000)
        return round((number - spreadsheet_days_to_1970) * DAY);
    double seconds;
    if (number >= 19000101 && number <= 21001231 && number == floor(number) &&
        midnight((int)number / 10000, (int)number / 100 % 100, (int)number % 100, &seconds))
        return seconds;
    for (int unit = 0; unit < 3 && fabs(number) >= 1e11; unit++)
        number /= 1000;
    return number;
}

char *pt_date_format(double seconds, char buffer[PT_DATE_SIZE])
{
    buffer[0] = '\0';
    if (!(seconds >= FIRST_SECOND && seconds < END_SECOND))
        return buffer;
    int64_t milliseconds = llround(seconds * 1000);
    int fraction = (int)((milliseconds % 1000 + 1000) % 1000);
    time_t whole = (milliseconds - fraction) / 1000;
    struct tm parts;
    gmtime_r(&whole, &parts);
    size_t length = strftime(buffer, PT_DATE_SIZE, "%F", &parts);
    g_snprintf(buffer + length, PT_DATE_SIZE - length, fraction ? "T%02d:%02d:%02d.%03dZ" : "T%02d:%02d:%02dZ",
               parts.tm_hour, parts.tm_min, parts.tm_sec, fraction);
    return buffer;
}
