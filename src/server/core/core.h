/* What the files of the server's core share.
 *
 * One thread, the network's, makes every call on libmicrohttpd's connections and owns every member below that does not
 * say otherwise. Other threads reach it through pt_server_post. */
#pragma once

#include "base/optional.h"
#include "server/events.h"
#include "server/metrics.h"
#include "server/server.h"
#include "server/tokens.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <netinet/in.h>

#define PT_MHD_CALLS(X)                                                                                                \
    X(MHD_start_daemon)                                                                                                \
    X(MHD_stop_daemon)                                                                                                 \
    X(MHD_quiesce_daemon)                                                                                              \
    X(MHD_run)                                                                                                         \
    X(MHD_get_timeout)                                                                                                 \
    X(MHD_get_daemon_info)                                                                                             \
    X(MHD_get_connection_info)                                                                                         \
    X(MHD_get_connection_values)                                                                                       \
    X(MHD_lookup_connection_value)                                                                                     \
    X(MHD_suspend_connection)                                                                                          \
    X(MHD_resume_connection)                                                                                           \
    X(MHD_create_response_from_buffer_with_free_callback_cls)                                                          \
    X(MHD_create_response_from_callback) X(MHD_add_response_header) X(MHD_queue_response) X(MHD_destroy_response)
typedef PT_OPTIONAL_CALLS(PT_MHD_CALLS) PtMhd;

#define PT_SESSION_COOKIE "portent_token"

enum {
    PT_LATENCY_BUCKETS = 10
};

typedef struct PtKeyring PtKeyring;
typedef struct PtHub PtHub;
typedef struct PtRelay PtRelay;

struct PtServer {
    const PtServerOptions *options;
    const PtMhd *mhd;
    struct MHD_Daemon *daemon;
    PtStorePool *pool;
    char *url, *certificate, *key;
    GPtrArray *states; /* of each part of pt_apis() that has started */

    bool exposed; /* other machines can reach it, so it needs tokens whatever the store holds */
    GPtrArray *hosts;
    char *public_origin;
    GHashTable *rates; /* this second's requests, by sender */
    PtKeyring *keyring;

    GQueue connections;
    unsigned max_connections;
    unsigned requests;   /* in hand */
    size_t large_bodies; /* bytes in hand */
    bool draining;
    int closed; /* atomic; no handler starts once it is set */
    GThreadPool *lanes[PT_LANE_NETWORK];
    PtHub *hub;
    PtRelay *relay;

    int64_t seconds; /* served */
    int signals, wakeup;
    GMutex lock;        /* of the next three */
    GHashTable *warned; /* this minute */
    GArray *posts;
    GPtrArray *metrics;
    int64_t replies[6]; /* by the first digit of the status */
    int64_t latencies[PT_LATENCY_BUCKETS + 1], latency_total;
};

typedef struct {
    GList link; /* in no list, and with no data, once it is cut */
    int socket;
    bool trusted;     /* it has shown a token */
    int64_t deadline; /* on the monotonic clock; 0 while the client waits for us */
    char address[INET6_ADDRSTRLEN];
} PtConnection;

struct PtRequest {
    PtServer *server;
    struct MHD_Connection *wire;
    PtConnection *connection;
    int64_t started;
    const PtRoute *route;
    void *state;
    GPtrArray *path, *query; /* name, value, name, value… */
    PtToken *token;
    bool shows_secret;
    bool open;     /* the server needs no token */
    bool admitted; /* or refused */
    bool waited;   /* for the keyring */

    GByteArray *upload;
    size_t received, reserved;
    GBytes *body;
    PtStore *store;

    bool deferred; /* its reply comes from another thread */
    bool suspended;
    bool promised;   /* its handler has deferred it */
    unsigned status; /* 0 until the reply */
    size_t reply_size;
    struct MHD_Response *response;
    GPtrArray *headers; /* name, value… */
};

/* server.c: runs `task` on the network's thread, soon. Thread-safe. */
void pt_server_post(PtServer *server, void (*task)(void *data), void *data);

/* listen.c: returns the socket or -1, and sets the server's `url` and, unless it is a loopback one, `exposed`. */
int pt_server_listen(PtServer *server, GError **error);
bool pt_host_is_loopback(const char *host);

/* connections.c */
bool pt_connections_raise_limit(PtServer *server, GError **error);
void pt_connections_notice(void *data, struct MHD_Connection *wire, void **context,
                           enum MHD_ConnectionNotificationCode code);
void *pt_connections_start_request(void *server, const char *uri, struct MHD_Connection *wire);
PtConnection *pt_connection_of(const PtServer *server, struct MHD_Connection *wire);
/* Gives the client the time that sending or receiving `bytes` may take, from `start`. */
void pt_connection_allow(const PtServer *server, PtConnection *connection, int64_t start, size_t bytes);
void pt_connection_rest(const PtServer *server, PtConnection *connection);
void pt_connection_cut(PtServer *server, PtConnection *connection);
void pt_connections_cut_late(PtServer *server);

/* exchange.c: libmicrohttpd's callbacks for a request. `data` is the server, and `*context` the request. */
enum MHD_Result pt_exchange_advance(void *data, struct MHD_Connection *wire, const char *path, const char *method,
                                    const char *version, const char *upload, size_t *upload_size, void **context);
void pt_exchange_end(void *data, struct MHD_Connection *wire, void **context, enum MHD_RequestTerminationCode code);

/* request.c */
PtRequest *pt_request_new(PtServer *server, struct MHD_Connection *wire);
PtRequest *pt_request_ref(PtRequest *request);
void pt_request_unref(PtRequest *request);
void pt_request_suspend(PtRequest *request);
void pt_request_resume(void *data); /* the request */

/* reply.c: these take `value` and `response`. */
bool pt_json_append(GString *text, json_t *value);
bool pt_reply_response(PtRequest *request, unsigned status, const char *content_type, struct MHD_Response *response);

/* For the checks that a request must pass: these return false once they have refused it. */
#define pt_refuse(request, status, ...) (pt_reply_refusal(request, status, __VA_ARGS__), false)
bool pt_router_find(PtRequest *request, const char *method, const char *path);
bool pt_guard_check_site(PtRequest *request);
bool pt_guard_check_rate(PtRequest *request);
bool pt_guard_check_access(PtRequest *request);

/* guard.c */
bool pt_guard_start(PtServer *server, GError **error);

/* keyring.c: a copy of the store's tokens, which a thread keeps fresh. */
PtKeyring *pt_keyring_new(PtServer *server, GError **error);
void pt_keyring_stop(PtKeyring *keyring);
void pt_keyring_free(PtKeyring *keyring);
PtToken *pt_keyring_find(const PtKeyring *keyring, const char *hash); /* lent; NULL unless it is in force */
bool pt_keyring_was_filled(const PtKeyring *keyring); /* revoked tokens count, so that revoking opens nothing */
bool pt_keyring_is_needed(const PtKeyring *keyring);
bool pt_keyring_is_fresh(const PtKeyring *keyring);            /* so the store answers */
void pt_keyring_await(PtKeyring *keyring, PtRequest *request); /* suspends it until the store is read again */

/* lanes.c */
bool pt_lanes_start(PtServer *server, GError **error);
void pt_lanes_submit(PtRequest *request);
void pt_lanes_stop(PtServer *server);

/* hub.c: the readers of events. */
PtHub *pt_hub_new(PtServer *server);
bool pt_hub_subscribe(PtHub *hub, PtRequest *request);
void pt_hub_tick(PtHub *hub);
unsigned pt_hub_readers(const PtHub *hub);
void pt_hub_deliver(PtHub *hub, const char *project, GBytes *frame);
void pt_hub_end_readers(void *data); /* the hub */

/* relay.c */
PtRelay *pt_relay_new(PtServer *server, GError **error);
void pt_relay_free(PtRelay *relay);

/* metrics.c */
void pt_metrics_count_reply(PtServer *server, unsigned status, int64_t microseconds);
GBytes *pt_metrics_render(PtServer *server);
