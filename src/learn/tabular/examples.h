/* A table made ready for a model: columns derived, rows chosen and put in order, labels read. */
#pragma once

#include "learn/tabular/classes.h"

typedef enum {
    PT_MISSING_NATIVE, /* left to the learner; marked for one that cannot take them */
    PT_MISSING_DROP,   /* training rows that have any are left out; later rows are imputed */
    PT_MISSING_IMPUTE, /* the training rows' median, or their commonest category */
    PT_MISSING_MARK,   /* the same, beside a feature that says so */
} PtMissing;

/* What the user says of a table. Lists end with NULL, or are NULL. All but `label` may be left zero. */
typedef struct {
    const char *label;
    const char *const *positives;
    const char *time;            /* a column that puts the rows in order */
    const char *const *where;    /* "COLUMN>=VALUE"; see learn/tabular/filter.h */
    const char *const *derive;   /* "NAME=COLUMN:PATTERN" */
    const char *const *features; /* only these columns, whatever they look like */
    const char *const *ignore;
    const char *const *keep; /* even if they look like identifiers or copies of the label */
    const char *const *text, *const *categories;
    const char *const *ordinals; /* "COLUMN=low,medium,high" */
    const char *const *dates;    /* if not NULL, just these of the `features` are dates, even where they hold numbers */
    PtMissing missing;
    PtTableOptions reading;
    unsigned threads;
} PtTableRules;

/* What the rules say of one column. */
typedef struct {
    bool ignored, kept, text, category;
    bool repeated;     /* an earlier column has the same name */
    const char *order; /* of an ordinal, or NULL */
} PtColumnRole;

typedef struct {
    PtTableRules rules; /* its strings are borrowed */
    PtTable *table;
    PtColumnRole *roles;   /* per column */
    const PtColumn *label; /* NULL, like `labels`, where a table to predict has none */
    PtClasses *classes;
    uint32_t *labels; /* per row of the table */
    double *times;    /* per row of the table, with rules.time; else NULL */
    uint32_t *rows;   /* those that pass --where and have a label; oldest first with rules.time */
    size_t n_rows;
    size_t n_unlabelled; /* rows that were left out for want of a label */
} PtExamples;

/* Without rules->label, there are no labels. */
PtExamples *pt_examples_load(const char *path, const PtTableRules *rules, GError **error);
/* The same from a reader, such as one over bytes in memory. If `classes` is not NULL, labels must be among those, and
 * the label column may be absent. */
PtExamples *pt_examples_read(PtTableReader *reader, const PtTableRules *rules, PtClasses *classes, GError **error);
/* pt_examples_read, unlike pt_examples_load, lets a table have no rows. */
bool pt_examples_require_rows(const PtExamples *examples, GError **error);
void pt_examples_free(PtExamples *examples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtExamples, pt_examples_free)

/* Some rows of a table. */
typedef struct {
    const uint32_t *rows;
    size_t count;
} PtRowList;

static inline PtRowList pt_examples_rows(const PtExamples *examples)
{
    return (PtRowList){examples->rows, examples->n_rows};
}

/* Returns the labels of `rows`, owned by the caller. */
uint32_t *pt_examples_labels(const PtExamples *examples, PtRowList rows);

/* Returns at most `*count` of `rows`, one from each equal stretch, and sets `*count`. Owned by the caller. A list
 * of NULL stands for 0, 1, 2 and so on. */
uint32_t *pt_rows_sample(PtRowList rows, size_t *count);

/* Puts rows in the order of `times`, which has an entry per row of the table. Rows of one time keep their order. */
void pt_rows_sort_by_time(uint32_t *rows, size_t count, const double *times);
