#include "base/numbers.h"
#include "base/units.h"
#include "harness.h"

#include <math.h>
#include <string.h>

PT_TEST(spellings_of_numbers)
{
    static const struct {
        const char *text;
        double value;
        char proves;
    } cases[] = {
        {"12", 12, 0},
        {"+12", 12, 0},
        {"10e2", 1000, 0},
        {"-1.5E-3", -0.0015, '.'},
        {".5", 0.5, '.'},
        {"0,125", 0.125, ','},
        {"1234.567", 1234.567, '.'},
        {"1,234.5", 1234.5, '.'},
        {"1.234,5", 1234.5, ','},
        {"1,234,567", 1234567, '.'},
        {"1 234", 1234, 0},
        {"1\u00a0234,5", 1234.5, ','},
        {"1'234.5", 1234.5, '.'},
        {"(12.5)", -12.5, '.'},
        {"12-", -12, 0},
        {"\u22123", -3, 0},
        {"12,5 %", 0.125, ','},
        {"１２", 12, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char mark = 0;
        double value;
        g_assert_cmpint(pt_number_parse(cases[i].text, strlen(cases[i].text), &mark, &value), ==, PT_NUMBER_VALID);
        g_assert_cmpfloat(value, ==, cases[i].value);
        g_assert_cmpint(mark, ==, cases[i].proves);
    }
}

PT_TEST(what_is_not_a_number)
{
    static const char *const texts[] = {"",    "-",     ".",   "1e", "0x10", "1.2.3", "12,34,56", "1 2",
                                        "--1", "1e999", "nan", "(1", "-(1)", "1-2",   "\xff",     "e5"};
    double value;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_cmpint(pt_number_parse(texts[i], strlen(texts[i]), &(char){0}, &value), ==, PT_NUMBER_INVALID);
}

PT_TEST(the_mark_decides_a_grouped_number)
{
    double value;
    g_assert_cmpint(pt_number_parse("1,234", 5, &(char){0}, &value), ==, PT_NUMBER_AMBIGUOUS);
    g_assert_cmpint(pt_number_parse("1,234", 5, &(char){'.'}, &value), ==, PT_NUMBER_VALID);
    g_assert_cmpfloat(value, ==, 1234);
    g_assert_cmpint(pt_number_parse("1,234", 5, &(char){','}, &value), ==, PT_NUMBER_VALID);
    g_assert_cmpfloat(value, ==, 1.234);
    g_assert_cmpint(pt_number_parse("1,5", 3, &(char){'.'}, &value), ==, PT_NUMBER_INVALID);
}

PT_TEST(plain_numbers_round_as_strtod_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        char text[32] = {0};
        int length = g_rand_int_range(random, 2, 24), point = g_rand_int_range(random, 0, length + 1);
        for (int at = 0; at < length; at++)
            text[at] = at == point ? '.' : (char)g_rand_int_range(random, '0', '9' + 1);
        double value;
        g_assert_true(pt_number_parse_plain(text, (size_t)length, '.', &value));
        g_assert_cmpfloat(value, ==, g_ascii_strtod(text, NULL));
    }
}

PT_TEST(written_numbers_keep_nine_digits)
{
    char text[PT_NUMBER_SIZE];
    pt_number_format(0.1 + 0.2, text);
    g_assert_cmpstr(text, ==, "0.3");
    pt_number_format(-0.00001234, text);
    g_assert_cmpstr(text, ==, "-0.00001234");
    pt_number_format(1700000000.25, text);
    g_assert_cmpstr(text, ==, "1700000000.25");
    pt_integer_format(INT64_MIN, text);
    g_assert_cmpstr(text, ==, "-9223372036854775808");

    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < 20000; i++) {
        double value = g_rand_double_range(random, -1, 1) * pow(10, g_rand_int_range(random, -12, 20));
        g_assert_cmpuint(pt_number_format(value, text), ==, strlen(text));
        g_assert_cmpfloat(fabs(g_ascii_strtod(text, NULL) - value), <=, fabs(value) * 5.1e-9);
    }
}

PT_TEST(durations)
{
    static const struct {
        const char *text;
        double seconds;
        const char *shown;
    } cases[] = {
        {"90", 90, "1m 30s"},       {"250ms", 0.25, "250ms"},       {"4.25 s", 4.25, "4.3s"},
        {"10M", 600, "10m"},        {"1h30m", 5400, "1h 30m"},      {"1,5 hours", 5400, "1h 30m"},
        {"1:02:03", 3723, "1h 2m"}, {"2 days 3h", 183600, "2d 3h"}, {"0", 0, "0s"},
        {"3599.9", 3599.9, "1h"},
    };
    double seconds;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(pt_duration_parse(cases[i].text, &seconds, NULL));
        g_assert_cmpfloat(seconds, ==, cases[i].seconds);
        PtUnitText shown = pt_duration_format(seconds);
        g_assert_cmpstr(shown.text, ==, cases[i].shown);
    }
    static const char *const wrong[] = {"", "-1s", "m", "10 parsecs", "1h30", "1:75", "1,500s", "1e400"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        g_assert_false(pt_duration_parse(wrong[i], &seconds, NULL));
}

PT_TEST(sizes_and_shares)
{
    uint64_t bytes;
    double share;
    g_assert_true(pt_size_parse("256MB", &bytes, NULL));
    g_assert_cmpuint(bytes, ==, 256 << 20);
    g_assert_true(pt_size_parse("1.5 kib", &bytes, NULL));
    g_assert_cmpuint(bytes, ==, 1536);
    g_assert_false(pt_size_parse("99999999TB", &bytes, NULL));
    g_assert_true(pt_share_parse("0,5 %", &share, NULL));
    g_assert_cmpfloat(share, ==, 0.005);

    g_autoptr(GError) error = NULL;
    g_assert_false(pt_share_parse("5", &share, &error));
    g_assert_cmpstr(error->message, ==, "\"5\" is not a share from 0% to 100%; write it like 5% or 0.05");
    g_autofree char *shown =
        g_strjoin("|", pt_size_format(1536).text, pt_size_format(512).text, pt_share_format(0.0025).text,
                  pt_share_format(1).text, pt_count_format(-123456).text, NULL);
    g_assert_cmpstr(shown, ==, "1.5 KB|512 B|0.25%|100%|-123,456");
}
