#include "base/dates.h"
#include "harness.h"

#include <string.h>

static const char *reading(const char *text, PtDateOrder order, char buffer[PT_DATE_SIZE])
{
    double seconds;
    PtDateResult result = pt_date_parse(text, strlen(text), &order, &seconds);
    return result == PT_DATE_VALID     ? pt_date_format(seconds, buffer)
           : result == PT_DATE_INVALID ? "invalid"
                                       : "ambiguous";
}

PT_TEST(spellings_of_one_moment)
{
    static const char *const texts[] = {
        "2024-01-31T17:20:00Z",
        "2024-01-31 17:20",
        "2024-01-31T22:50:00+05:30",
        "2024-01-31T09:20:00.000-0800",
        "2024-01-31 09:20:00 -0800",
        "2024-01-31 09:20 PST",
        "2024-01-31 17:20:00 UTC",
        "2024/1/31 17:20",
        "Wed, 31 Jan 2024 18:20:00 +0100",
        "Wed Jan 31 17:20:00 2024 +0000",
        "Wed Jan 31 2024 18:20:00 GMT+0100 (CET)",
        "31/Jan/24 5:20 PM",
        "January 31st, 2024 at 5:20\u202fp.m.",
        "1/31/2024 5:20:00 PM",
        "31.01.2024, 17:20",
        "31. Januar 2024 17:20",
        "31-01-24 17:20",
    };
    char buffer[PT_DATE_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_cmpstr(reading(texts[i], PT_DATE_ORDER_UNKNOWN, buffer), ==, "2024-01-31T17:20:00Z");
    g_assert_cmpstr(reading("2 März 2024 12:05 AM", 0, buffer), ==, "2024-03-02T00:05:00Z");
    g_assert_cmpstr(reading("1969-12-31T23:59:59.25Z", 0, buffer), ==, "1969-12-31T23:59:59.250Z");
}

PT_TEST(what_is_not_a_date)
{
    static const char *const texts[] = {"2023-02-29", "2024-13-01", "31/31/2024", "2024-01-31T25:00", "1.12.10",
                                        "May 2024",   "12:30:00",   "1 2 2024",   "2024-01-31 later", "20240131x"};
    char buffer[PT_DATE_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_cmpstr(reading(texts[i], PT_DATE_ORDER_UNKNOWN, buffer), ==, "invalid");
}

PT_TEST(the_order_decides_day_and_month)
{
    char buffer[PT_DATE_SIZE];
    g_assert_cmpstr(reading("01/02/03", PT_DATE_ORDER_UNKNOWN, buffer), ==, "ambiguous");
    g_assert_cmpstr(reading("01/02/03", PT_DATE_ORDER_DMY, buffer), ==, "2003-02-01T00:00:00Z");
    g_assert_cmpstr(reading("01/02/03", PT_DATE_ORDER_MDY, buffer), ==, "2003-01-02T00:00:00Z");
    g_assert_cmpstr(reading("01/02/03", PT_DATE_ORDER_YMD, buffer), ==, "2001-02-03T00:00:00Z");
    g_assert_cmpstr(reading("02/02/2024", PT_DATE_ORDER_UNKNOWN, buffer), ==, "2024-02-02T00:00:00Z");
    g_assert_cmpstr(reading("25/02/2024", PT_DATE_ORDER_MDY, buffer), ==, "invalid");
}

PT_TEST(numbers_as_dates)
{
    static const double numbers[] = {45322, 20240131, 1706659200, 1706659200e3, 1706659200e6, 1706659200e9};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        g_assert_cmpfloat(pt_date_from_number(numbers[i]), ==, 1706659200);
}

PT_TEST(iso_dates_agree_with_glib)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int i = 0; i < 5000; i++) {
        int64_t moment = (int64_t)g_rand_double_range(random, -1e10, 1e11);
        g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(moment);
        g_autofree char *text = g_date_time_format_iso8601(date);
        char buffer[PT_DATE_SIZE];
        double seconds;
        g_assert_cmpuint(pt_date_parse_iso(text, strlen(text), &seconds), ==, strlen(text));
        g_assert_cmpfloat(seconds, ==, (double)moment);
        g_assert_cmpstr(pt_date_format(seconds, buffer), ==, text);
    }
}
