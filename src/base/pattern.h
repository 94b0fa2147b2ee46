/* Regular expressions (PCRE2, compiled to machine code) over bytes that need not be UTF-8 or end in a NUL. */
#pragma once

#include "base/error.h"

/* It holds its latest match, so it serves one thread at a time. */
typedef struct PtPattern PtPattern;

/* A bad expression is a PT_ERROR_USAGE that names it. */
PtPattern *pt_pattern_new(const char *expression, GError **error);
/* For expressions in our own source, where a bad one is a bug. */
PtPattern *pt_pattern_builtin(const char *expression);
void pt_pattern_free(PtPattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPattern, pt_pattern_free)

/* Allocates nothing. A search that runs past PCRE2's limits counts as no match. */
bool pt_pattern_find(PtPattern *pattern, const char *text, size_t length);

/* After a find that succeeded: a slice of its text, or NULL if the group took no part. Group 0 is the whole match. */
const char *pt_pattern_group(const PtPattern *pattern, unsigned group, size_t *length);
