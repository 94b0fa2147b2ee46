#include "server/core/core.h"

#define PERIOD (G_USEC_PER_SEC / 4)
#define LEAST_PERIOD (G_USEC_PER_SEC / 50)
#define STALE (5L * G_USEC_PER_SEC)

struct PtKeyring {
    PtServer *server;
    PtStore *store; /* its own, so that a busy pool does not delay a revocation */
    GThread *thread;
    GAsyncQueue *calls; /* of requests that wait, or the keyring itself to stop */
    GHashTable *tokens; /* by hash, with those that were revoked */
    int64_t read_at;    /* 0 after a failure */
};

typedef struct {
    PtKeyring *keyring;
    GHashTable *tokens; /* NULL if the store did not answer */
    GSList *requests;
} Reading;

static GHashTable *load(PtStore *store, GError **error)
{
    g_autoptr(GPtrArray) tokens = pt_tokens_load(store, error);
    if (!tokens)
        return NULL;
    GHashTable *by_hash = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)pt_token_unref);
    for (guint i = 0; i < tokens->len; i++)
        g_hash_table_replace(by_hash, ((PtToken *)tokens->pdata[i])->hash, pt_token_ref(tokens->pdata[i]));
    return by_hash;
}

static void adopt(void *data)
{
    g_autofree Reading *reading = data;
    PtKeyring *keyring = reading->keyring;
    keyring->read_at = reading->tokens ? g_get_monotonic_time() : 0;
    if (reading->tokens) {
        g_hash_table_unref(keyring->tokens);
        keyring->tokens = reading->tokens;
    }
    g_slist_free_full(reading->requests, pt_request_resume);
}

static void *keep_fresh(void *data)
{
    PtKeyring *keyring = data;
    for (bool stopped = false; !stopped;) {
        Reading *reading = g_new0(Reading, 1);
        reading->keyring = keyring;
        for (void *call = g_async_queue_timeout_pop(keyring->calls, PERIOD); call;
             call = g_async_queue_try_pop(keyring->calls))
            if (call == keyring)
                stopped = true;
            else
                reading->requests = g_slist_prepend(reading->requests, call);
        g_autoptr(GError) error = NULL;
        reading->tokens = stopped ? NULL : load(keyring->store, &error);
        if (error)
            pt_server_warn_once(keyring->server, "cannot read the tokens", error->message);
        pt_server_post(keyring->server, adopt, reading);
        if (!stopped)
            g_usleep(LEAST_PERIOD);
    }
    return NULL;
}

PtKeyring *pt_keyring_new(PtServer *server, GError **error)
{
    g_autoptr(PtStore) store = pt_server_open_store(server, error);
    GHashTable *tokens = store ? load(store, error) : NULL;
    if (!tokens)
        return NULL;
    PtKeyring *keyring = g_new(PtKeyring, 1);
    *keyring = (PtKeyring){server, g_steal_pointer(&store), NULL, g_async_queue_new(), tokens, g_get_monotonic_time()};
    keyring->thread = g_thread_new("keyring", keep_fresh, keyring);
    return keyring;
}

void pt_keyring_stop(PtKeyring *keyring)
{
    if (!keyring->thread)
        return;
    g_async_queue_push(keyring->calls, keyring);
    g_thread_join(g_steal_pointer(&keyring->thread));
}

void pt_keyring_free(PtKeyring *keyring)
{
    pt_store_free(keyring->store);
    g_async_queue_unref(keyring->calls);
    g_hash_table_unref(keyring->tokens);
    g_free(keyring);
}

PtToken *pt_keyring_find(const PtKeyring *keyring, const char *hash)
{
    PtToken *token = g_hash_table_lookup(keyring->tokens, hash);
    return token && !token->revoked_at ? token : NULL;
}

bool pt_keyring_was_filled(const PtKeyring *keyring)
{
    return g_hash_table_size(keyring->tokens) > 0;
}

bool pt_keyring_is_needed(const PtKeyring *keyring)
{
    return keyring->server->exposed || pt_keyring_was_filled(keyring);
}

bool pt_keyring_is_fresh(const PtKeyring *keyring)
{
    return keyring->read_at && g_get_monotonic_time() - keyring->read_at < STALE;
}

void pt_keyring_await(PtKeyring *keyring, PtRequest *request)
{
    request->waited = true;
    pt_request_suspend(request);
    g_async_queue_push(keyring->calls, request);
}
