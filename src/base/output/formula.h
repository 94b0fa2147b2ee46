/* Keeps text in a CSV file from running as a spreadsheet formula. */
#pragma once

#include "base/numbers.h"

/* Whether the writer puts an apostrophe before `text`. Text that already has some gets one more, so that the reader
 * can always take exactly one off. */
static inline bool pt_formula_needs_guard(const char *text, size_t length)
{
    size_t at = 0;
    while (at < length && (text[at] == '\'' || text[at] == ' ' || text[at] == '\n'))
        at++;
    if (at == length)
        return false;
    double number;
    char first = text[at];
    return first == '=' || first == '@' || first == '\t' || first == '\r' ||
           ((first == '+' || first == '-') && !pt_number_parse_plain(text, length, '.', &number));
}
