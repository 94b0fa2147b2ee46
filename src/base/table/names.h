/* Looks columns up by name, as people spell it. */
#pragma once

#include "base/error.h"

/* Borrows the names themselves. `names` may be NULL. */
typedef struct PtNameIndex PtNameIndex;
PtNameIndex *pt_name_index_new(const GPtrArray *names);
void pt_name_index_free(PtNameIndex *index);
void pt_name_index_add(PtNameIndex *index, const char *name);

/* Returns the first column that has the first of `wanted` ("a|b") that exists, or -1. */
int pt_names_find(const PtNameIndex *index, const char *wanted);
/* The same, with an error that lists the columns of `file`. */
int pt_names_require(const PtNameIndex *index, const char *wanted, const char *file, GError **error);
/* The next column with the name of `column`, or -1. */
int pt_names_find_repeat(const PtNameIndex *index, int column);

/* A set of names, each standing for all its spellings. `names` ends in NULL, or is NULL. */
GHashTable *pt_name_set_new(const char *const *names);
bool pt_name_set_contains(GHashTable *set, const char *name);
