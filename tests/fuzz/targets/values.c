/* Single values as people type them: dates, numbers, durations, sizes and options. */
#include "../fuzz.h"

#include "base/dates.h"
#include "base/numbers.h"
#include "base/units.h"
#include "learn/tabular/pipeline.h"
#include "suites/order/cut.h"

#include <math.h>

static void read_date(const char *text, size_t length, PtDateOrder order)
{
    double seconds = 0, again = 0;
    char written[PT_DATE_SIZE];
    g_assert_cmpuint(pt_date_parse_iso(text, length, &seconds), <=, length);
    if (pt_date_parse(text, length, &order, &seconds) != PT_DATE_VALID)
        return;
    g_assert_true(isfinite(seconds));
    pt_date_format(seconds, written);
    if (seconds > 0 && seconds < 1e11) {
        g_assert_cmpuint(pt_date_parse_iso(written, strlen(written), &again), ==, strlen(written));
        g_assert_cmpfloat_with_epsilon(again, seconds, 0.002);
    }
}

static void read_number(const char *text, size_t length, char mark)
{
    double value = 0, again = 0;
    char written[MAX(PT_NUMBER_SIZE, PT_DATE_SIZE)];
    if (pt_number_parse(text, length, &mark, &value) != PT_NUMBER_VALID || !isfinite(value))
        return;
    g_assert_true(pt_number_parse_plain(written, pt_number_format(value, written), '.', &again) || fabs(value) > 1e308);
    g_assert_true(fabs(again - value) <= fabs(value) * 1e-8 || fabs(value) > 1e308);
    pt_date_format(pt_date_from_number(value), written);
    pt_duration_format(value);
}

static void read_options(const char *text)
{
    double value = 0;
    uint64_t size = 0;
    unsigned part = 0, parts = 0;
    if (pt_number_parse_plain(text, strlen(text), '.', &value))
        g_assert_cmpfloat(value, ==, g_ascii_strtod(text, NULL));
    if (pt_duration_parse(text, &value, NULL))
        g_assert_true(value >= 0 && isfinite(value) && *pt_duration_format(value).text);
    if (pt_size_parse(text, &size, NULL))
        g_assert_true(*pt_size_format(size).text);
    if (pt_share_parse(text, &value, NULL))
        g_assert_true(value >= 0 && value <= 1 && *pt_share_format(value).text);
    if (pt_part_parse(text, 100, &part, &parts))
        g_assert_true(part >= 1 && part <= parts && parts <= 100);
    pt_threshold_parse(text, &(PtThresholdRule){0}, NULL);
    pt_cut_parse(&(PtCut){0}, text, NULL, NULL, NULL);
    PtParams params = pt_params_defaults(pt_learner_boosting.params);
    if (pt_params_parse(&params, text, NULL)) {
        g_autofree char *written = pt_params_format(&params);
        g_assert_true(pt_params_parse(&params, written, NULL));
    }
}

static void fuzz_values(GBytes *input)
{
    PtSlice text = pt_fuzz_slice(input);
    size_t length = pt_slice_length(text);
    for (PtDateOrder order = PT_DATE_ORDER_UNKNOWN; order <= PT_DATE_ORDER_YMD; order++)
        read_date(text.at, length, order);
    for (int i = 0; i < 3; i++)
        read_number(text.at, length, ".,"[i]);
    pt_boolean_parse(text.at, length, &(bool){0});
    pt_value_is_missing(text.at, length);
    g_autofree char *option = g_strndup(text.at, length);
    read_options(option);
}

static void sow_values(GPtrArray *seeds)
{
    g_auto(GStrv) values =
        g_strsplit("2026-01-31T09:30:00.25+01:00|31/Jan/26 9:30 PM|Sat, 31 Jan 2026 09:30:00 GMT|"
                   "01.02.2026|1,234.50|(1 234,5 €)|-1.5e-7|12%|1h 30m|1:30:00|1.5 GiB|2/5|recall=0.9|"
                   "trees=30, learning-rate=0.1",
                   "|", -1);
    for (char **value = values; *value; value++)
        g_ptr_array_add(seeds, g_bytes_new(*value, strlen(*value)));
}

PT_FUZZ(values, fuzz_values, sow_values, "e308|e-324|99999999999999999999|February|UTC| days|\xc2\xa0|\xe2\x88\x92|inf",
        20000)
