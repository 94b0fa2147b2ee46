/* The team server, from its first listening socket to the end of its drain. */
#pragma once

#include "logs/runs/recorder.h"
#include "server/route.h"

typedef struct {
    const char *store;
    const char *listen;               /* HOST:PORT */
    const char *public_url;           /* or NULL */
    const char *const *allowed_hosts; /* ended by NULL */
    const char *tls_certificate;      /* PEM files; both or neither */
    const char *tls_key;
    int64_t max_connections;
    int64_t max_rate; /* requests a second, of one token or of one address that shows none */
    double idle_seconds;
    const char *const *table_models; /* files, ended by NULL */
    const char *const *follow;       /* each [PROJECT=]URL; ended by NULL */
    int64_t max_follows;
    double poll_seconds;
    PtRecorderOptions recording; /* its retention is the next member */
    PtRetention retention;
    GHashTable *channels; /* see server/work/channels.h; or NULL */
    bool retrains;
    void (*warn)(const char *message); /* called from any thread */
} PtServerOptions;

/* Listens, and starts every part of the API. Borrows `options`. It takes SIGTERM and SIGINT over, so call it before
 * any other thread starts. */
PtServer *pt_server_new(const PtServerOptions *options, GError **error);
void pt_server_free(PtServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtServer, pt_server_free)

const PtServerOptions *pt_server_options(const PtServer *server);

/* Where it listens, with the port that the system chose. */
const char *pt_server_url(const PtServer *server);

/* Serves until SIGTERM or SIGINT, then answers the requests in hand. A second signal ends the process. */
void pt_server_run(PtServer *server);

/* Every part of the API, ended by NULL. */
const PtApi *const *pt_apis(void);
