/* Copies rows between two stores, through their portable queries alone. */
#pragma once

#include "store/store.h"

/* What a merge may take from a store. A field left NULL or 0 sets no bound. */
typedef struct {
    const char *project, *job;
    const char *lineage;    /* the store is trusted for this branch's records alone */
    int64_t latest_per_job; /* older records would be pruned at once */
} PtMergeScope;

/* The project, the job and the number of latest records, as the parameters ?1 to ?3. */
#define PT_MERGE_SCOPE_VALUES(scope)                                                                                   \
    PT_VALUES(PT_TEXT((scope)->project), PT_TEXT((scope)->job),                                                        \
              PT_INT((scope)->latest_per_job ? (scope)->latest_per_job : G_MAXINT64))

bool pt_merge_scope_admits(const PtMergeScope *scope, const char *lineage, int64_t started_at);

typedef struct {
    int64_t added, updated, already_stored;
    int64_t left_out; /* of another branch than the scope's, or at odds with the stored record's */
    int64_t clashing; /* recorded apart under one name, so that only one could stay */
} PtMergeCounts;

typedef struct PtCopier PtCopier;

/* Copies rows of `table`, chosen by the columns `keys` (ended by NULL; may be empty). Both stores are borrowed. */
PtCopier *pt_copier_new(PtStore *to, PtStore *from, const char *table, const char *const *keys, GError **error);
void pt_copier_free(PtCopier *copier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCopier, pt_copier_free)

/* Adds the rows whose keys equal the first of `values`. A row that is there already stays as it is. The keys are
 * written from `values`, so no store can hand over rows other than those asked for. */
bool pt_copier_copy(const PtCopier *copier, const PtSqlValue *values, GError **error);

/* The same through `batch`, which it flushes whenever that has grown large. The caller flushes the rest. */
bool pt_copier_queue(const PtCopier *copier, const PtSqlValue *values, PtBatch *batch, GError **error);
