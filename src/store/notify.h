/* Messages to all who share a store: every server on PostgreSQL, this process on SQLite. They are not stored. */
#pragma once

#include "store/pool.h"

/* Sends `message`, text of any length, when the open transaction commits, or at once if there is none.
 * Subscribers get messages in the order of the commits; the sender's own process gets them too. */
bool pt_store_publish(PtStore *store, const char *channel, const char *message, GError **error);

typedef struct PtSubscription PtSubscription;

/* Called on the subscription's own thread. A NULL message tells of a gap, as after a restart of the database:
 * some may have been missed, so read the store again. */
typedef void PtSubscriber(const char *message, void *data);

/* Gets all that is committed after it returns. On PostgreSQL it holds one connection beside the pool's. */
PtSubscription *pt_store_pool_subscribe(PtStorePool *pool, const char *channel, PtSubscriber *subscriber, void *data,
                                        GError **error);

/* Waits for a call that is under way. */
void pt_subscription_free(PtSubscription *subscription);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSubscription, pt_subscription_free)
