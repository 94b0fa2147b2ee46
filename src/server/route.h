/* Routes, requests and replies. src/server/api/NAME.c defines `const PtApi pt_api_NAME`, and the build lists it; other
 * code of the server lives outside that folder. NAME.embed.json beside it is its part of the OpenAPI document.
 *
 *     static bool list_runs(PtRequest *request, GError **error)
 *     {
 *         json_t *runs = load_runs(pt_request_store(request), pt_request_project(request), error);
 *         return runs && pt_reply_json(request, 200, runs);
 *     }
 *     static const PtRoute routes[] = {{"GET", "/api/v1/runs", .handle = list_runs}, {0}};
 *     const PtApi pt_api_runs = {.routes = routes};
 */
#pragma once

#include "base/output.h"
#include "store/pool.h"

typedef struct PtServer PtServer;
typedef struct PtRequest PtRequest;

/* Enforced before the body is read. */
typedef enum {
    PT_ACCESS_READ,      /* to the project that the query's `project` names */
    PT_ACCESS_WRITE,     /* the same */
    PT_ACCESS_RECORD,    /* the same, or with a token for branches: the handler asks pt_request_is_for_branches */
    PT_ACCESS_SIGNED_IN, /* any token; the handler shows only what pt_request_may allows */
    PT_ACCESS_PUBLIC,    /* anyone */
} PtAccess;

/* Where a handler runs. Each lane has its own threads and queue, so that none waits for another. */
typedef enum {
    PT_LANE_QUICK,   /* reads and small writes that take milliseconds */
    PT_LANE_SLOW,    /* whatever may take a tenth of a second: models, whole logs, merges */
    PT_LANE_NETWORK, /* on the network's thread, with no store: it must not block, so it replies or defers at once */
} PtLane;

typedef struct {
    const char *method; /* NULL ends a list. GET also answers HEAD. */
    const char *path;   /* as in OpenAPI, such as "/api/v1/runs/{run}/log" */
    PtAccess access;
    PtLane lane;
    size_t max_body; /* in bytes; 0 refuses a body */
    /* Replies, defers or fails. The error's code gives the status: USAGE, INPUT 400; DENIED 403; NOT_FOUND 404; LIMIT
     * 413; BUSY, UNAVAILABLE 503. Any other is 500, and its message goes only to the server's log. */
    bool (*handle)(PtRequest *request, GError **error);
    json_t *(*load)(const PtRequest *request, GError **error); /* for PT_LOADED, in server/reading.h */
} PtRoute;

typedef struct {
    const PtRoute *routes; /* or NULL, for a part that only works in the background */
    /* Each is optional. `start` runs before the first request, and returns the state that pt_request_state lends, or
     * NULL with an error. On SIGTERM, requests in hand are answered, deferred ones too, before `stop` runs. `stop`
     * must answer any that it still holds. */
    void *(*start)(PtServer *server, GError **error);
    void (*stop)(void *state);
} PtApi;

/* The connections that requests use. Keep none for long. */
PtStorePool *pt_server_pool(PtServer *server);

/* A connection of the caller's own, for a thread that it starts. */
PtStore *pt_server_open_store(PtServer *server, GError **error);

/* One line in the server's log. Thread-safe. */
void pt_server_warn(PtServer *server, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "WHAT: WHY", unless the same was said in the last minute: for a fault that every request would meet. */
void pt_server_warn_once(PtServer *server, const char *what, const char *why);

/* Getters lend until the reply. Text is valid UTF-8 without NUL; what is missing is NULL. */
PtServer *pt_request_server(const PtRequest *request);
void *pt_request_state(const PtRequest *request);
const char *pt_request_project(const PtRequest *request); /* never NULL where the access is to a project */
const char *pt_request_path(const PtRequest *request, const char *name); /* the {name} of the path, decoded */
const char *pt_request_query(const PtRequest *request, const char *name);
const char *pt_request_header(const PtRequest *request, const char *name);
const char *pt_request_token_name(const PtRequest *request); /* NULL where the server needs no token */
GBytes *pt_request_body(const PtRequest *request);           /* never NULL */

/* This request's connection, until the handler returns. Never NULL, except in PT_LANE_NETWORK. */
PtStore *pt_request_store(const PtRequest *request);

/* `access` is one to a project. */
bool pt_request_may(const PtRequest *request, const char *project, PtAccess access);

/* Whether its token may write only the records of branches and pull requests. */
bool pt_request_is_for_branches(const PtRequest *request);

/* A whole number of the query from `min` to `max`. Leaves `*value`, the default, alone if it is not given. */
bool pt_request_integer(const PtRequest *request, const char *name, int64_t min, int64_t max, int64_t *value,
                        GError **error);

/* The body, which must be a JSON object. The caller owns it. */
json_t *pt_request_json(const PtRequest *request, GError **error);

/* A request gets one reply, after which it must not be touched. These return true, for `return pt_reply_…(…)`. */
bool pt_reply_json(PtRequest *request, unsigned status, json_t *value);                       /* takes `value` */
bool pt_reply_bytes(PtRequest *request, unsigned status, const char *content_type, GBytes *); /* takes the bytes */
bool pt_reply_refusal(PtRequest *request, unsigned status, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool pt_reply_error(PtRequest *request, const GError *error); /* as if the handler had failed */

/* Before the reply. Copies both. */
void pt_reply_add_header(PtRequest *request, const char *name, const char *value);

/* Lets the handler return true with no reply. Call it before handing the request to another thread, which may use
 * every getter but pt_request_store, and must reply, even if the client has gone. */
void pt_request_defer(PtRequest *request);
