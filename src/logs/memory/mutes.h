/* The patterns of lines that a user has silenced. */
#pragma once

#include "base/error.h"
#include "logs/line/line.h"

typedef struct PtMuteMatcher PtMuteMatcher;

/* Compiles NULL-terminated PCRE2 patterns (NULL for none). A bad one is a PT_ERROR_USAGE that names it. */
PtMuteMatcher *pt_mute_matcher_new(const char *const *patterns, GError **error);
void pt_mute_matcher_free(PtMuteMatcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMuteMatcher, pt_mute_matcher_free)

/* Whether a pattern is found in the line's text. For one thread at a time. */
bool pt_mute_matches(PtMuteMatcher *matcher, const PtLine *line);
