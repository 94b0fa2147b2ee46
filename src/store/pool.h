/* Connections to one store, for a server's threads. */
#pragma once

#include "store/store.h"

typedef struct PtStorePool PtStorePool;

/* Opens the store, making it if need be. At most `size` connections are ever open. */
PtStorePool *pt_store_pool_open(const char *path, int size, GError **error);

/* Every connection must have come back. */
void pt_store_pool_free(PtStorePool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtStorePool, pt_store_pool_free)

/* Lends a connection that is confined to `project` (see pt_store_confine); pt_store_free gives it back.
 * Fails with PT_ERROR_BUSY if none comes free in a few seconds. While the database is out of reach, this or any
 * statement fails with PT_ERROR_UNAVAILABLE; connections mend themselves once it is back. */
PtStore *pt_store_pool_take(PtStorePool *pool, const char *project, GError **error);
