#include "store/sqlite/sqlite.h"

bool pt_store_is_url(const char *path)
{
    return g_str_has_prefix(path, "postgresql://") || g_str_has_prefix(path, "postgres://");
}

const PtBackend *pt_store_backend(G_GNUC_UNUSED const char *path)
{
    return &pt_sqlite_backend;
}

PtStore *pt_store_open(const char *path, PtStoreMode mode, GError **error)
{
    const PtBackend *backend = pt_store_backend(path);
    g_autoptr(PtStore) store = g_malloc0(backend->store_size);
    store->backend = backend;
    store->messages = g_ptr_array_new_with_free_func(g_free);
    g_rec_mutex_init(&store->lock);
    return backend->open(store, path, mode, error) ? g_steal_pointer(&store) : NULL;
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

bool pt_store_shrink(PtStore *store, GError **error)
{
    return store->backend->shrink(store, error);
}
