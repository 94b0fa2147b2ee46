/* Looks columns up by name, as people spell it. */
#pragma once

#include "base/error.h"

/* Returns the first column from `start` on that has the first of `wanted` ("a|b") that exists, or -1. */
int pt_names_find(const GPtrArray *names, int start, const char *wanted);
/* The same from column 0, with an error that lists the columns of `file`. */
int pt_names_require(const GPtrArray *names, const char *wanted, const char *file, GError **error);

/* A set of names, each standing for all its spellings. `names` ends in NULL, or is NULL. */
GHashTable *pt_name_set_new(const char *const *names);
bool pt_name_set_contains(GHashTable *set, const char *name);
