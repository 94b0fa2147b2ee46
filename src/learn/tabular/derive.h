/* --derive NAME=COLUMN:PATTERN: a new column of what the pattern's first group, or else all of it, finds in another. */
#pragma once

#include "base/table/table.h"

typedef struct {
    char *name, *source;
    const char *pattern; /* within the text that was parsed */
} PtDerivation;

bool pt_derivation_parse(PtDerivation *derivation, const char *text, GError **error);
void pt_derivation_clear(PtDerivation *derivation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtDerivation, pt_derivation_clear)

/* Adds the column at the table's end, which moves the others. It holds numbers if all are, unless `as_text`. */
bool pt_derivation_apply(const PtDerivation *derivation, PtTable *table, bool as_text, GError **error);
