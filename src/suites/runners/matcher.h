/* Finds a name among others that may be spelled differently. Private to suites/runners. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct PtMatcher PtMatcher;

PtMatcher *pt_matcher_new(void);
void pt_matcher_free(PtMatcher *matcher);

/* Names are numbered from 0 as they are added. */
void pt_matcher_add(PtMatcher *matcher, const char *name);

/* Finds the one name that equals the first `length` bytes of `name` but for separators, a file's extension and leading
 * parts that only one of them has. */
bool pt_matcher_find(PtMatcher *matcher, const char *name, size_t length, uint32_t *index);
