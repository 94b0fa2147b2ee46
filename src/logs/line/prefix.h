/* What CI systems and loggers put before each line: a timestamp, a stream tag, a node's name. */
#pragma once

#include "base/slice.h"
#include "logs/line/line.h"

/* What earlier lines' timestamps said; all zero at the start of a log. */
typedef struct {
    char date[10]; /* the last date, as written */
    int64_t date_us;
    bool dated;         /* the log gives dates, so a bare time of day is some other clock's */
    int64_t undated_us; /* the last bare time of day, counted on past midnight */
} PtLogClock;

/* A quick test that most lines without a prefix fail. `text` has four readable bytes. */
static inline bool pt_prefix_is_possible(const char *text)
{
    return g_ascii_isdigit(text[0]) | g_ascii_isdigit(text[1]) | (text[2] == '|') |
           ((text[0] == '-') & g_ascii_isdigit(text[2])) | (text[0] == '\xEF');
}

/* Moves `text` past its prefixes, and notes on `line` what they tell. */
void pt_prefix_take(PtLogClock *clock, PtSlice *text, PtLine *line);

/* Never 0. */
uint32_t pt_lane_id(PtSlice name);
