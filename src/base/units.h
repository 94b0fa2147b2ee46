/* Durations, sizes and shares, as options give them and as people read them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* "90", "250ms", "10m", "1h 30m", "2 days", "1:30:00". A bare number is seconds. */
bool pt_duration_parse(const char *text, double *seconds, GError **error);
/* "4096", "64k", "256MB", "1.5 GiB". Units are powers of 1,024. */
bool pt_size_parse(const char *text, uint64_t *bytes, GError **error);
/* "1%" or "0.01", from 0 to 1. */
bool pt_share_parse(const char *text, double *share, GError **error);
/* "2/5": one of at most `limit` parts, counted from 1. */
bool pt_part_parse(const char *text, unsigned limit, unsigned *part, unsigned *parts);

/* Returned by value, so that `pt_duration_format(seconds).text` can be an argument of printf. */
typedef struct {
    char text[32];
} PtUnitText;

PtUnitText pt_duration_format(double seconds); /* "250ms", "4.2s", "3m 20s", "2h 5m", "3d 4h" */
PtUnitText pt_size_format(uint64_t bytes);     /* "512 B", "1.5 MB" */
PtUnitText pt_share_format(double share);      /* "0.25%", "12.5%", "100%" */
PtUnitText pt_count_format(int64_t count);     /* "12,345" */
