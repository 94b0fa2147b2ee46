/* Rows as bytes, for another machine. They name their columns, so stores of neighbouring formats understand each other.
 */
#pragma once

#include "base/bytes.h"
#include "store/store.h"

/* Appends all the rows of `query`. */
bool pt_rows_put(GByteArray *out, PtQuery *query, GError **error);

/* Adds to `hash` what the rows of `query` hold, in whatever order they come. No rows add nothing. */
bool pt_rows_hash(PtQuery *query, uint64_t *hash, GError **error);

/* Writes such rows to an SQLite store, which it borrows. */
typedef struct PtRowLoader PtRowLoader;

PtRowLoader *pt_row_loader_new(PtStore *store);
void pt_row_loader_free(PtRowLoader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRowLoader, pt_row_loader_free)

/* Reads what one pt_rows_put wrote, trusting none of it, and sets `count`. The columns `keys` (ended by NULL) are
 * written from `values` whatever the rows say. A stored row with the same primary key is updated. */
bool pt_row_loader_load(PtRowLoader *loader, const char *table, const char *const *keys, const PtSqlValue *values,
                        PtReader *in, int64_t *count, GError **error);
