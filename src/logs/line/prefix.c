#include "logs/line/prefix.h"

#include "base/unicode.h"

#define DAY_US (G_TIME_SPAN_DAY)
#define JULIAN_DAY_OF_1970 719163
#define MICROSECOND_DIGITS 6
#define ZUUL_FRACTION_DIGITS 6

typedef struct {
    int64_t time_us;
    size_t fraction_digits;
    bool dated;
} Stamp;

/* In `shape`, 0 stands for any digit and ? for any byte. */
G_ALWAYS_INLINE static inline bool has_shape(PtSlice text, const char *shape)
{
    size_t length = strlen(shape);
    if (pt_slice_length(text) < length)
        return false;
#pragma GCC unroll 16
    for (size_t i = 0; i < length; i++)
        if (shape[i] == '0' ? (guchar)(text.at[i] - '0') > 9 : shape[i] != '?' && shape[i] != text.at[i])
            return false;
    return true;
}

static int64_t two_digits(const char *digits)
{
    return (digits[0] - '0') * 10 + (digits[1] - '0');
}

static bool take_date(PtLogClock *clock, PtSlice *text)
{
    if (!pt_is_one_of(pt_slice_peek(*text, sizeof clock->date), "T "))
        return false;
    if (!clock->date[0] || memcmp(text->at, clock->date, sizeof clock->date) != 0) {
        if (!has_shape(*text, "0000-00-00") && !has_shape(*text, "0000/00/00"))
            return false;
        GDateYear year = (GDateYear)(two_digits(text->at) * 100 + two_digits(text->at + 2));
        GDateMonth month = (GDateMonth)two_digits(text->at + 5);
        GDateDay day = (GDateDay)two_digits(text->at + 8);
        if (!g_date_valid_dmy(day, month, year))
            return false;
        GDate date;
        g_date_clear(&date, 1);
        g_date_set_dmy(&date, day, month, year);
        clock->date_us = ((int64_t)g_date_get_julian(&date) - JULIAN_DAY_OF_1970) * DAY_US;
        memcpy(clock->date, text->at, sizeof clock->date);
    }
    text->at += sizeof clock->date + 1;
    return true;
}

static bool take_time_of_day(PtSlice *text, Stamp *stamp)
{
    if (!has_shape(*text, "00:00:00"))
        return false;
    stamp->time_us = two_digits(text->at) * G_TIME_SPAN_HOUR + two_digits(text->at + 3) * G_TIME_SPAN_MINUTE +
                     two_digits(text->at + 6) * G_TIME_SPAN_SECOND;
    text->at += strlen("00:00:00");
    if (has_shape(*text, ".0") || has_shape(*text, ",0")) {
        text->at++;
        PtSlice digits = pt_slice_take_run(text, G_ASCII_DIGIT);
        stamp->fraction_digits = pt_slice_length(digits);
        int64_t microseconds = 0;
#pragma GCC unroll 6
        for (size_t i = 0; i < MICROSECOND_DIGITS; i++)
            microseconds = microseconds * 10 + (i < stamp->fraction_digits ? digits.at[i] - '0' : 0);
        stamp->time_us += microseconds;
    }
    return true;
}

/* Returns how far the zone is ahead of UTC. */
static int64_t take_zone(PtSlice *text)
{
    if (pt_slice_take(text, "Z") || pt_slice_take(text, " UTC"))
        return 0;
    PtSlice zone = *text;
    pt_slice_take(&zone, " ");
    char sign = pt_slice_peek(zone, 0);
    bool colon = has_shape(zone, "?00:00");
    if (!pt_is_one_of(sign, "+-") || !(colon || has_shape(zone, "?0000")))
        return 0;
    const char *minutes = zone.at + 3 + colon;
    text->at = minutes + 2;
    int64_t ahead = two_digits(zone.at + 1) * G_TIME_SPAN_HOUR + two_digits(minutes) * G_TIME_SPAN_MINUTE;
    return sign == '+' ? ahead : -ahead;
}

static bool take_stamp(PtLogClock *clock, PtSlice *text, Stamp *stamp)
{
    PtSlice rest = *text;
    bool bracketed = pt_slice_take(&rest, "[");
    if (!bracketed)
        pt_slice_take(&rest, "- ");
    *stamp = (Stamp){.dated = take_date(clock, &rest)};
    if (!take_time_of_day(&rest, stamp))
        return false;
    if (stamp->dated)
        stamp->time_us += clock->date_us - take_zone(&rest);
    if (bracketed ? !pt_slice_take(&rest, "]") : (guchar)pt_slice_peek(rest, 0) > ' ')
        return false;
    pt_slice_take(&rest, " ");
    *text = rest;
    return true;
}

static void note_time(PtLogClock *clock, const Stamp *stamp, PtLine *line)
{
    if (line->time_us != PT_LINE_NO_TIME)
        return;
    if (stamp->dated) {
        clock->dated = true;
        line->time_us = stamp->time_us;
    } else if (!clock->dated) {
        int64_t time_us = clock->undated_us / DAY_US * DAY_US + stamp->time_us;
        if (time_us < clock->undated_us - DAY_US / 2)
            time_us += DAY_US;
        line->time_us = clock->undated_us = time_us;
    }
}

/* GoCD: "&1|12:00:00.000 ". The tags & are the task's own output. */
static void take_gocd_tag(PtSlice *text, PtLine *line)
{
    if (!has_shape(*text, "??|00:00:00.000"))
        return;
    if (text->at[0] != '&')
        line->flags |= PT_LINE_RUNNER;
    if (pt_slice_starts(*text, "!!"))
        line->flags |= PT_LINE_SECTION_START | PT_LINE_COMMAND;
    if (text->at[0] == '?')
        line->flags |= PT_LINE_SECTION_END;
    if (pt_slice_starts(*text, "?1") || pt_slice_starts(*text, "j1"))
        line->flags |= PT_LINE_VERDICT;
    text->at += strlen("&1|");
}

/* GitLab, after the timestamp: stream number, O or E, and + if it continues a line. */
static void take_gitlab_stream(PtSlice *text)
{
    if (!has_shape(*text, "00O") && !has_shape(*text, "00E"))
        return;
    char mark = pt_slice_peek(*text, 3);
    if (mark != '+' && (guchar)mark > ' ')
        return;
    text->at += MIN(4, pt_slice_length(*text));
}

/* Zuul, after the timestamp and its bar: "node | ". */
static void take_zuul_node(PtSlice *text, PtLine *line)
{
    PtSlice rest = *text;
    PtSlice node = pt_slice_take_run(&rest, G_ASCII_GRAPH);
    if (!pt_slice_length(node) || !pt_slice_take(&rest, " |") || (guchar)pt_slice_peek(rest, 0) > ' ')
        return;
    pt_slice_take(&rest, " ");
    line->lane = pt_lane_id(node);
    *text = rest;
}

/* Docker BuildKit: "#12 3.456 ", the stage and its seconds. */
static void take_buildkit_stage(PtSlice *text, PtLine *line)
{
    PtSlice rest = *text;
    if (!pt_slice_take(&rest, "#"))
        return;
    PtSlice stage = pt_slice_take_run(&rest, G_ASCII_DIGIT);
    if (!pt_slice_length(stage) || !pt_slice_take(&rest, " "))
        return;
    pt_slice_take_run(&rest, G_ASCII_DIGIT);
    if (!has_shape(rest, ".0"))
        return;
    rest.at++;
    pt_slice_take_run(&rest, G_ASCII_DIGIT);
    if (pt_slice_length(rest) && !pt_slice_take(&rest, " "))
        return;
    line->lane = pt_lane_id(stage);
    *text = rest;
}

static void take_prefixes(PtLogClock *clock, PtSlice *text, PtLine *line)
{
    pt_slice_take(text, PT_BYTE_ORDER_MARK);
    take_gocd_tag(text, line);
    /* A job's own timestamps follow the CI system's. */
    Stamp stamp;
    while (pt_prefix_is_possible(text->at) && take_stamp(clock, text, &stamp)) {
        note_time(clock, &stamp, line);
        if (!stamp.dated)
            continue;
        if (pt_slice_take(text, "| ") || (pt_slice_length(*text) == 1 && pt_slice_take(text, "|"))) {
            if (stamp.fraction_digits == ZUUL_FRACTION_DIGITS)
                take_zuul_node(text, line);
        } else {
            take_gitlab_stream(text);
        }
    }
    take_buildkit_stage(text, line);
}

/* A local cursor stays in registers. */
__attribute__((flatten)) void pt_prefix_take(PtLogClock *clock, PtSlice *text, PtLine *line)
{
    PtSlice rest = *text;
    take_prefixes(clock, &rest, line);
    text->at = rest.at;
}

uint32_t pt_lane_id(PtSlice name)
{
    uint32_t hash = 0;
    for (; name.at < name.end; name.at++)
        hash = hash * 31 + (guchar)*name.at;
    return hash | 1U << 31;
}
