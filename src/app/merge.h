/* Joins stores. What holds truth is copied, once; caches are rebuilt. */
#pragma once

#include "app/prune.h"
#include "store/copy.h"

typedef struct {
    const char *project, *job; /* NULL for all */
    const char *pull_request;  /* whose job wrote the store: only its own records are taken. May be NULL. */
    PtRetention retention;
    bool moves; /* takes what belongs to a server too, such as its tokens */
} PtMergeOptions;

typedef struct {
    PtMergeCounts runs, builds;
    PtPruned pruned;
} PtMergeResult;

/* Adds to `result`. Each record moves whole or not at all, so a merge that failed can be repeated. */
bool pt_merge(PtStore *to, PtStore *from, const PtMergeOptions *options, PtMergeResult *result, GError **error);

/* The part of that whose cost follows `from` alone: runs, test reports and what is said of them. Nothing is pruned. */
bool pt_merge_records(PtStore *to, PtStore *from, const PtMergeOptions *options, PtMergeResult *result, GError **error);

/* Sets `number` to that of the pull request whose job was the last to record in the store, or to NULL. */
bool pt_merge_find_writer(PtStore *store, char **number, GError **error);

/* Whether a merge copies this table's rows or knows it for a cache. A test asks that of every table. */
bool pt_merge_knows_table(const char *table);
