/* Messages between the threads of this process. */
#include "base/lock.h"
#include "store/sqlite/sqlite.h"

#include <string.h>

static GMutex lock; /* held over a commit too, so that messages keep the order of commits */
static GSList *subscriptions;

bool pt_sqlite_commit_and_publish(PtStore *store, GError **error)
{
    PT_HOLD(&lock);
    if (!pt_store_execute(store, "COMMIT", NULL, error))
        return false;
    g_autofree char *file = g_canonicalize_filename(store->path, NULL);
    for (const GSList *link = subscriptions; link; link = link->next) {
        PtSqliteSubscription *subscription = link->data;
        if (strcmp(subscription->file, file) != 0)
            continue;
        for (guint i = 0; i < store->messages->len; i += 2)
            if (g_str_equal(store->messages->pdata[i], subscription->base.channel))
                g_async_queue_push(subscription->messages, g_strdup(store->messages->pdata[i + 1]));
    }
    return true;
}

/* The subscription itself, as a message, ends it. */
static void *hand_on(void *data)
{
    PtSqliteSubscription *subscription = data;
    for (void *message; (message = g_async_queue_pop(subscription->messages)) != subscription; g_free(message))
        subscription->base.subscriber(message, subscription->base.data);
    return NULL;
}

bool pt_sqlite_subscribe(PtSubscription *base, const char *path, G_GNUC_UNUSED GError **error)
{
    PtSqliteSubscription *subscription = (PtSqliteSubscription *)base;
    subscription->file = g_canonicalize_filename(path, NULL);
    subscription->messages = g_async_queue_new();
    base->thread = g_thread_new("subscription", hand_on, subscription);
    PT_HOLD(&lock);
    subscriptions = g_slist_prepend(subscriptions, subscription);
    return true;
}

void pt_sqlite_unsubscribe(PtSubscription *base)
{
    PtSqliteSubscription *subscription = (PtSqliteSubscription *)base;
    g_mutex_lock(&lock);
    subscriptions = g_slist_remove(subscriptions, subscription);
    g_mutex_unlock(&lock);
    g_async_queue_push(subscription->messages, subscription);
    g_thread_join(base->thread);
    g_async_queue_unref(subscription->messages);
    g_free(subscription->file);
}
