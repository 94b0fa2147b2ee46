/* Axes with round ticks. */
#include "base/page/svg.h"

#include "base/dates.h"
#include "base/numbers.h"

#include <math.h>
#include <string.h>

#define DAY 86400.0
#define YEAR (365.25 * DAY)
#define MAX_TICKS 100

PtScale pt_scale_new(PtUnit unit)
{
    return (PtScale){.unit = unit, .min = INFINITY, .max = -INFINITY, .fractional = unit == PT_UNIT_SHARE};
}

void pt_scale_include(PtScale *scale, const double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++) {
        if (!(fabs(values[i]) < 1e300))
            continue;
        scale->min = MIN(scale->min, values[i]);
        scale->max = MAX(scale->max, values[i]);
        scale->fractional |= values[i] != floor(values[i]);
    }
}

static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    double ratio = least / power * (1 - 1e-9);
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static double time_step(double least)
{
    static const double steps[] = {1,       2,       5,       10,       15,        30,       60,       120,     300,
                                   600,     900,     1800,    3600,     7200,      10800,    21600,    43200,   DAY,
                                   2 * DAY, 4 * DAY, 7 * DAY, 14 * DAY, YEAR / 12, YEAR / 6, YEAR / 4, YEAR / 2};
    for (size_t i = 0; least > 0.5 && i < G_N_ELEMENTS(steps); i++)
        if (steps[i] >= least)
            return steps[i];
    return least > 0.5 ? YEAR * round_step(least / YEAR) : round_step(least);
}

void pt_scale_settle(PtScale *scale, const PtAxis *axis, int steps)
{
    bool stated = axis && axis->min < axis->max;
    if (stated) {
        scale->min = axis->min;
        scale->max = axis->max;
    } else if (scale->min > scale->max) {
        scale->min = scale->max = 0;
    }
    if (scale->max - scale->min <= fabs(scale->max) * 1e-12 + 1e-290)
        scale->max = scale->min + (scale->unit == PT_UNIT_DATE ? DAY : MAX(fabs(scale->min) / 10, 1));
    double least = (scale->max - scale->min) / steps;
    if (!scale->fractional && scale->max - scale->min >= 1 && !(stated && scale->max - scale->min < 2))
        least = MAX(least, 1);
    scale->step = scale->unit == PT_UNIT_DATE || scale->unit == PT_UNIT_DURATION ? time_step(least) : round_step(least);
    if (stated || scale->unit == PT_UNIT_DATE)
        return;
    scale->min = floor(scale->min / scale->step + 1e-9) * scale->step;
    scale->max = MAX(ceil(scale->max / scale->step - 1e-9) * scale->step, scale->min + scale->step);
}

double pt_scale_position(const PtScale *scale, double value)
{
    double share = (value - scale->min) / (scale->max - scale->min);
    return scale->from + (scale->to - scale->from) * (share > 0 ? MIN(share, 1) : 0);
}

bool pt_scale_tick(const PtScale *scale, int index, double *value)
{
    *value = (ceil(scale->min / scale->step - 1e-9) + index) * scale->step;
    return index < MAX_TICKS && *value <= scale->max + scale->step * 1e-9;
}

static PtUnitText date_part(double seconds, size_t start, size_t length)
{
    char date[PT_DATE_SIZE] = {0};
    PtUnitText result;
    g_strlcpy(result.text, pt_date_format(seconds, date) + start, length + 1);
    g_strdelimit(result.text, "T", ' ');
    return result;
}

static PtUnitText number_text(double value, const char *suffix)
{
    PtUnitText result;
    pt_number_format(value, result.text);
    g_strlcat(result.text, suffix, sizeof result.text);
    return result;
}

PtUnitText pt_scale_tick_text(const PtScale *scale, double value)
{
    if (scale->unit == PT_UNIT_DATE) {
        /* Months are taken to be equally long, so a tick may fall a day before the first. */
        if (scale->step >= YEAR / 12)
            return date_part(value + 5 * DAY, 0, strlen(scale->step >= YEAR ? "2024" : "2024-01"));
        if (scale->step >= DAY)
            return date_part(value, 0, strlen("2024-01-31"));
        return scale->step >= 60 ? date_part(value, strlen("2024-"), strlen("01-31T09:30"))
                                 : date_part(value, strlen("2024-01-31T"), strlen("09:30:00"));
    }
    if (scale->unit == PT_UNIT_SHARE)
        return number_text(value * 100, "%");
    if (scale->unit == PT_UNIT_DURATION)
        return pt_duration_format(value);
    if (value != 0 && fabs(value) < 1e12 && scale->step >= 1000)
        return MAX(scale->max, -scale->min) >= 1e6 ? number_text(value / 1e6, "M") : number_text(value / 1e3, "k");
    return number_text(value, "");
}

PtUnitText pt_unit_format(PtUnit unit, double value)
{
    if (!isfinite(value))
        return (PtUnitText){"-"};
    if (unit == PT_UNIT_SHARE)
        return pt_share_format(value);
    if (unit == PT_UNIT_DURATION)
        return pt_duration_format(value);
    if (unit == PT_UNIT_DATE)
        return date_part(value, 0, strlen("2024-01-31T09:30"));
    if (fabs(value) >= 100 && fabs(value) < 1e15)
        return pt_count_format(llround(value));
    PtUnitText result;
    g_ascii_formatd(result.text, sizeof result.text, "%.3g", value);
    return result;
}
