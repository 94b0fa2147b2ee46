/* History tables as things to learn from: sources, and the projects of the built-in model. */
#pragma once

#include "base/table/reader.h"
#include "suites/order/slate.h"

/* Sees each build with its features, before its results are learned. */
typedef void (*PtSlateVisitor)(const PtBuild *build, const PtSlate *slate, const PtSuiteMemory *memory, void *data);

typedef struct {
    const char *changes;         /* a table of build and file; NULL for NAME.changes.csv, if it lies beside NAME.csv */
    const PtTableOptions *table; /* or NULL */
    PtSlateVisitor visit;        /* or NULL */
    void *data;
} PtCorpusOptions;

/* The memory after every build of the history table at `path`. */
PtSuiteMemory *pt_corpus_learn(const char *path, const PtCorpusOptions *options, GError **error);

/* Returns the sorted paths of the histories in DATA/tests/history and its folder `small`, less the projects `without`.
 */
GPtrArray *pt_corpus_list(const char *data, const char *const *without, GError **error);
