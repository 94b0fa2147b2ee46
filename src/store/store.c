#include "store/sqlite/sqlite.h"

#include <string.h>

bool pt_store_is_url(const char *path)
{
    return g_str_has_prefix(path, "postgresql://") || g_str_has_prefix(path, "postgres://");
}

bool pt_store_is_address(const char *path)
{
    return strstr(path, "://") || strstr(path, "password=") || g_str_has_prefix(path, "postgresql:") ||
           g_str_has_prefix(path, "postgres:");
}

const PtBackend *pt_store_backend(const char *path)
{
    return pt_store_is_url(path) ? &pt_pg_backend : &pt_sqlite_backend;
}

static PtStore *new_store(const PtBackend *backend, bool as_found)
{
    PtStore *store = g_malloc0(backend->store_size);
    store->backend = backend;
    store->as_found = as_found;
    store->messages = g_ptr_array_new_with_free_func(g_free);
    g_rec_mutex_init(&store->lock);
    return store;
}

static PtStore *open_store(const char *path, PtStoreMode mode, bool as_found, GError **error)
{
    if (pt_store_is_address(path) && !pt_store_is_url(path)) {
        pt_error_set(error, PT_ERROR_USAGE, "a store is a file, or a URL that starts with postgresql://");
        return NULL;
    }
    g_autoptr(PtStore) store = new_store(pt_store_backend(path), as_found);
    GError *failure = NULL;
    if (store->backend->open(store, path, mode, &failure))
        return g_steal_pointer(&store);
    if (!g_error_matches(failure, PT_ERROR, PT_ERROR_NOT_FOUND)) {
        g_propagate_error(error, failure);
        return NULL;
    }
    /* A database that holds no store stands as a missing file does, since no file is named like its URL. */
    g_error_free(failure);
    g_autoptr(PtStore) empty = new_store(&pt_sqlite_backend, as_found);
    return pt_sqlite_open(empty, store->path, mode, error) ? g_steal_pointer(&empty) : NULL;
}

PtStore *pt_store_open(const char *path, PtStoreMode mode, GError **error)
{
    return open_store(path, mode, false, error);
}

PtStore *pt_store_open_as_found(const char *path, GError **error)
{
    return open_store(path, PT_STORE_READ, true, error);
}

void pt_store_free(PtStore *store)
{
    if (!store)
        return;
    if (store->pool) {
        pt_store_pool_give_back(g_steal_pointer(&store->pool), store);
        return;
    }
    store->backend->close(store);
    g_rec_mutex_clear(&store->lock);
    g_ptr_array_unref(store->messages);
    g_free(store->project);
    g_free(store->path);
    g_free(store);
}

const char *pt_store_path(const PtStore *store)
{
    return store->path;
}

void pt_store_confine(PtStore *store, const char *project)
{
    g_assert(store->depth == 0);
    char *copy = g_strdup(project);
    g_free(store->project);
    store->project = copy;
}

bool pt_store_size(PtStore *store, int64_t *bytes, GError **error)
{
    return store->backend->size(store, bytes, error);
}

void pt_store_settle(PtStore *store)
{
    if (store->backend == &pt_sqlite_backend)
        pt_store_execute(store, "PRAGMA wal_checkpoint(PASSIVE)", NULL, NULL);
}

bool pt_store_shrink(PtStore *store, GError **error)
{
    return store->backend->shrink(store, error);
}
