/* What is in a table, and what would spoil a model of it. */
#pragma once

#include "base/page/page.h"
#include "learn/tabular/survey.h"

typedef struct {
    const PtColumn *column;
    PtColumnSurvey survey;
    size_t missing, distinct, outliers;
    double min, median, mean, max; /* NAN for text */
    GArray *commonest;             /* text: a PtKeyed per value, of its count and its code, commonest last */
    GString *findings;             /* their kinds, in a list */
} PtColumnAudit;

typedef struct {
    const char *column; /* NULL for the table as a whole */
    const char *kind;
    char *detail;
} PtAuditFinding;

typedef struct {
    const PtExamples *examples;
    GArray *columns;  /* of PtColumnAudit */
    GArray *findings; /* of PtAuditFinding */
    double *class_counts;
    GPtrArray *correlated; /* the PtColumnAudit of each row and column of `correlations` */
    double *correlations;  /* Spearman's */
} PtAudit;

/* Borrows `examples`, which need no label. */
PtAudit *pt_audit_new(const PtExamples *examples);
void pt_audit_free(PtAudit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtAudit, pt_audit_free)

/* Writes the audit to `out`, and its plots to `page` unless that is NULL. */
void pt_audit_write(const void *result, PtOutput *out, PtPage *page);
