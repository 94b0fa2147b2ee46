/* HTTP for every service: retries with back-off, rate limits, and credentials that never leave their host. */
#pragma once

#include "base/output.h"
#include "base/redact.h"

typedef struct {
    const char *home;       /* an address on the one host that gets `credential` */
    const char *credential; /* a whole header line such as "Authorization: Bearer …", or NULL */
    bool path_is_secret;    /* as in a chat webhook: messages name only the host */
    bool stays_home;        /* no other host is contacted, whatever `home` redirects or links to */
    double patience;        /* the longest wait before another try, in seconds; 0 is a minute */
    double timeout;         /* for one whole try, in seconds; 0 only gives up on a silent connection */
    double per_second;      /* the most requests to `home`; 0 for any number */
    double most_lost;       /* seconds of failed tries and back-off after which no request is made; 0 for any */
    int tries;              /* 0 is five */
} PtHttpOptions;

typedef struct {
    const char *method; /* NULL is GET */
    const char *url;
    const json_t *json; /* the body, or NULL */
    GBytes *bytes;      /* in its place, sent as application/octet-stream; or NULL */
    /* For a request that must not act twice: it is tried again only after a rate limit or a failure to connect. */
    bool at_most_once;
    /* Takes a successful reply's body in place of `body`, up to 4 GB of it. Before a new try,
     * `restart` must forget what it was given. */
    PtByteSink sink;
    void (*restart)(void *data);
    void *data;
} PtHttpRequest;

typedef struct {
    long status;
    GHashTable *headers; /* by lower-case name */
    GString *body;       /* at most 64 MB */
    char *request;       /* such as "GET https://host/path", fit for a message */
} PtHttpReply;

/* Threads may share one; a rate limit then pauses them all. */
typedef struct PtHttp PtHttp;

PtHttp *pt_http_new(const PtHttpOptions *options, GError **error);
void pt_http_free(PtHttp *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtHttp, pt_http_free)

/* From now on, fails with PT_ERROR_BUSY rather than use the last fifth of an hourly quota that others share. */
void pt_http_spare_quota(PtHttp *http);

/* Whether both are web addresses with one scheme, host and port. Either may be NULL. */
bool pt_http_same_origin(const char *first, const char *second);

/* Returns the last reply, whatever its status, or NULL if none came. Only a GET follows a redirect to another host. */
PtHttpReply *pt_http_send(PtHttp *http, const PtHttpRequest *request, GError **error);
void pt_http_reply_free(PtHttpReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtHttpReply, pt_http_reply_free)

/* Fails unless the status is 2xx: PT_ERROR_DENIED for 401 and 403, PT_ERROR_NOT_FOUND for 404 and 410,
 * PT_ERROR_BUSY for a rate limit, else PT_ERROR_UNAVAILABLE. */
bool pt_http_reply_check(const PtHttpReply *reply, GError **error);

/* Checks the status and parses the body. */
json_t *pt_http_reply_json(const PtHttpReply *reply, GError **error);

/* The address that the Link header gives as rel="next", or NULL. */
char *pt_http_reply_next(const PtHttpReply *reply);

/* Sends, and checks the status. */
bool pt_http_call(PtHttp *http, const PtHttpRequest *request, GError **error);

/* Sends, checks the status and parses the body. */
json_t *pt_http_json(PtHttp *http, const PtHttpRequest *request, GError **error);
