/* Looks columns up by name, as people spell it. Private to base/table. */
#pragma once

#include "base/error.h"

/* Returns the first column from `start` on that has the first of `wanted` ("a|b") that exists, or -1. */
int pt_names_find(const GPtrArray *names, int start, const char *wanted);
/* The same from column 0, with an error that lists the columns of `file`. */
int pt_names_require(const GPtrArray *names, const char *wanted, const char *file, GError **error);
/* Whether two spellings name the same column. */
bool pt_names_match(const char *first, const char *second);
