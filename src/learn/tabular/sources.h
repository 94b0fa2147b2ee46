/* Other tables with the target table's columns, whose rows a model learns from but is never judged on. */
#pragma once

#include "learn/tabular/encoder.h"

#define PT_MAX_SOURCES 100U

/* Returns a PtExamples per path, read by the target's rules and classes. They borrow from `target`. */
GPtrArray *pt_sources_load(const char *const *paths, const PtExamples *target, GError **error);

/* The rows of all sources in the target's features. */
typedef struct {
    PtDataset *rows;
    GArray *times; /* a double per row; empty if the tables have no time column */
} PtSourceRows;

/* With a `horizon`, only rows from before that time are taken. */
bool pt_sources_encode(const GPtrArray *sources, const PtEncoder *encoder, const double *horizon, unsigned threads,
                       PtSourceRows *encoded, GError **error);
void pt_source_rows_clear(PtSourceRows *encoded);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtSourceRows, pt_source_rows_clear)

/* The rows from before `horizon`, or all of them if that is NULL. Owned by the caller. */
PtDataset *pt_source_rows_before(const PtSourceRows *encoded, const double *horizon);
