/* Reads a cell in the light of its whole column. At the first ambiguous value a second cursor runs ahead until some
 * value of that column settles the matter; failing that, the other columns do. Private to base/table. */
#pragma once

#include "base/table/cursor.h"

typedef enum {
    PT_SPELLING_NUMBER, /* its convention is the decimal mark */
    PT_SPELLING_DATE,   /* its convention is a PtDateOrder */
    PT_SPELLING_KINDS
} PtSpellingKind;

typedef struct PtSpelling PtSpelling;

PtSpelling *pt_spelling_new(const PtTableLayout *layout, const PtTableOptions *options);
void pt_spelling_free(PtSpelling *spelling);

/* Whether the cell fits the kind under some convention. */
bool pt_spelling_fits(PtSpellingKind kind, PtCell cell);
/* A missing value is NAN. The error names the column, the value and the fix, but not the place. */
bool pt_spelling_read(PtSpelling *spelling, PtSpellingKind kind, int column, PtCell cell, double *value,
                      GError **error);
/* Sets the error to `"VALUE" in column "NAME" ` and `problem`, and returns false. */
bool pt_spelling_refuse(const PtSpelling *spelling, int column, PtCell cell, const char *problem, GError **error);
