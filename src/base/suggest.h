/* "Did you mean" for mistyped commands, options, columns and jobs. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Lends the string in `known` that `typed` is likeliest a slip for, or NULL if none is close. */
const char *pt_suggest(const char *typed, const GPtrArray *known);

/* Returns `; did you mean "PREFIXNAME"?` for the end of a message, or an empty string. */
char *pt_suggest_hint(const char *typed, const GPtrArray *known, const char *prefix);

/* The same among `choices`, written as "a|b" or "a, b". */
char *pt_suggest_choice(const char *typed, const char *choices);

/* Whether `word` is a whole word of `text`, in any letter case. */
bool pt_suggest_mentions(const char *text, const char *word);
