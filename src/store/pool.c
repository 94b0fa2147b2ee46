#include "base/lock.h"
#include "store/connection.h"

enum {
    LONGEST_WAIT_US = 5 * G_USEC_PER_SEC
};

struct PtStorePool {
    char *path;
    GMutex lock;
    GCond returned;
    GQueue idle; /* the latest first, whose caches are warm */
    int size, open;
};

PtStorePool *pt_store_pool_open(const char *path, int size, GError **error)
{
    g_autoptr(PtStorePool) pool = g_new0(PtStorePool, 1);
    pool->path = g_strdup(path);
    pool->size = size;
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->returned);
    g_autoptr(PtStore) first = pt_store_pool_take(pool, NULL, error);
    return first ? g_steal_pointer(&pool) : NULL;
}

void pt_store_pool_free(PtStorePool *pool)
{
    if (!pool)
        return;
    g_assert(pool->idle.length == (guint)pool->open);
    g_queue_clear_full(&pool->idle, (GDestroyNotify)pt_store_free);
    g_cond_clear(&pool->returned);
    g_mutex_clear(&pool->lock);
    g_free(pool->path);
    g_free(pool);
}

/* NULL frees the place of a connection that did not open. */
void pt_store_pool_give_back(PtStorePool *pool, PtStore *store)
{
    PT_HOLD(&pool->lock);
    if (store)
        g_queue_push_head(&pool->idle, store);
    else
        pool->open--;
    g_cond_signal(&pool->returned);
}

/* Leaves `*store` NULL where the caller is to open one more. */
static bool reserve(PtStorePool *pool, PtStore **store, GError **error)
{
    PT_HOLD(&pool->lock);
    int64_t deadline = g_get_monotonic_time() + LONGEST_WAIT_US;
    while (pool->idle.length == 0 && pool->open == pool->size)
        if (!g_cond_wait_until(&pool->returned, &pool->lock, deadline))
            return pt_fail(error, PT_ERROR_BUSY, "all %d connections to the store are in use; try again later",
                           pool->size);
    *store = g_queue_pop_head(&pool->idle);
    pool->open += !*store;
    return true;
}

PtStore *pt_store_pool_take(PtStorePool *pool, const char *project, GError **error)
{
    PtStore *store = NULL;
    if (!reserve(pool, &store, error))
        return NULL;
    if (!store && !(store = pt_store_open(pool->path, PT_STORE_CREATE, error))) {
        pt_store_pool_give_back(pool, NULL);
        return NULL;
    }
    store->pool = pool;
    pt_store_confine(store, project);
    return store;
}

PtSubscription *pt_store_pool_subscribe(PtStorePool *pool, const char *channel, PtSubscriber *subscriber, void *data,
                                        GError **error)
{
    const PtBackend *backend = pt_store_backend(pool->path);
    g_autoptr(PtSubscription) subscription = g_malloc0(backend->subscription_size);
    *subscription =
        (PtSubscription){.backend = backend, .channel = g_strdup(channel), .subscriber = subscriber, .data = data};
    return backend->subscribe(subscription, pool->path, error) ? g_steal_pointer(&subscription) : NULL;
}

void pt_subscription_free(PtSubscription *subscription)
{
    if (!subscription)
        return;
    subscription->backend->unsubscribe(subscription);
    g_free(subscription->channel);
    g_free(subscription);
}
