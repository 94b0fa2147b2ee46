/* What a column is, and whether a model should learn from it. Training and the audit judge alike. */
#pragma once

#include "learn/tabular/examples.h"

/* Stored in model files: only add at the end. */
typedef enum {
    PT_KIND_NUMBER,
    PT_KIND_BOOLEAN,
    PT_KIND_DATE,
    PT_KIND_ORDINAL,
    PT_KIND_CATEGORY,
    PT_KIND_TEXT,
    PT_KINDS
} PtColumnKind;

typedef enum {
    PT_FLAW_NONE,
    PT_FLAW_EMPTY,
    PT_FLAW_CONSTANT,
    PT_FLAW_IDENTIFIER,
    PT_FLAW_LABEL_COPY,
    PT_FLAW_REPEATED_NAME,
} PtColumnFlaw;

typedef struct {
    PtColumnKind kind;
    PtColumnFlaw flaw;
    double separation; /* the mean recall of a guess from this column alone, on rows it was not fitted to; or NAN */
} PtColumnSurvey;

/* Whether a column is empty or constant is judged on all `rows`, and the rest on at most this many. */
#define PT_SURVEYED_ROWS 16384

PtColumnSurvey pt_column_survey(const PtExamples *examples, int column, PtRowList rows);

const char *pt_kind_name(PtColumnKind kind);
/* Follows a column's name: "is an identifier". */
const char *pt_flaw_text(PtColumnFlaw flaw);
