/* Scans text for the line tests, and keeps what the scanner only lends. */
#pragma once

#include "logs/line/scanner.h"

/* The lines of `log` as an array of PtLine with NUL-terminated texts and no raw slices. It is fed
 * in blocks of at most `block` bytes: of random sizes if `random` is given. */
GArray *pt_test_scan_blocks(const char *log, size_t size, size_t block, GRand *random);

GArray *pt_test_scan(const char *log);

#define LINE(lines, index) g_array_index(lines, PtLine, index)
