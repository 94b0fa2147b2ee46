/* Lists from which a user picks by name, such as the learners. A list ends with NULL, and each of its items is a struct
 * that begins with its name. */
#pragma once

#include "base/error.h"

typedef const void *const *PtNamedList;

/* Returns "a, b, c". */
char *pt_named_join(PtNamedList list);

/* Lends the item of that name, in any letter case. The error calls an item a `kind`, and lists them all. */
const void *pt_named_find(PtNamedList list, const char *kind, const char *name, GError **error);
