/* Dates as trackers, spreadsheets and CI systems spell them. A time is seconds since 1970; no zone means UTC. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* How to read 01/02/03. */
typedef enum {
    PT_DATE_ORDER_UNKNOWN,
    PT_DATE_ORDER_DMY,
    PT_DATE_ORDER_MDY,
    PT_DATE_ORDER_YMD
} PtDateOrder;

typedef enum {
    PT_DATE_INVALID,
    PT_DATE_VALID,
    PT_DATE_AMBIGUOUS /* two different days fit, and no order was given */
} PtDateResult;

/* Reads all of `text` in any spelling of docs/tables.md, bare numbers apart. An unknown `*order` is set when the
 * value proves one (25/02/2024); a value that contradicts a known one is invalid. */
PtDateResult pt_date_parse(const char *text, size_t length, PtDateOrder *order, double *seconds);

/* Reads an ISO 8601 date or time at the start of `text`, fast. Returns the bytes used, or 0. */
size_t pt_date_parse_iso(const char *text, size_t length, double *seconds);

/* A number where a date is expected: a spreadsheet's day count, 20240131, or epoch seconds to nanoseconds. */
double pt_date_from_number(double number);

#define PT_DATE_SIZE 32
/* Writes 2024-01-31T09:30:00Z, with milliseconds where there are any, and returns `buffer`. */
char *pt_date_format(double seconds, char buffer[PT_DATE_SIZE]);
