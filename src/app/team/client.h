/* Requests to the team's server. The token comes from PORTENT_TOKEN, and goes to no other host. */
#pragma once

#include "providers/http.h"

typedef struct PtClient PtClient;

/* The address in its one spelling, with no slash at its end. PT_ERROR_USAGE if it is not a server's. */
char *pt_client_address(const char *url, GError **error);

/* Contacts nobody. With `seconds` above 0 a request is tried once, for that long; else it is patient and retries.
 * Threads may share a client, but a forked process needs its own. */
PtClient *pt_client_new(const char *url, const char *project, double seconds, GError **error);
void pt_client_free(PtClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtClient, pt_client_free)

/* Sends `request`, whose `url` is a path under /api/v1/ such as "sync/push" or "runs?limit=5"; the project is added.
 * A status other than 2xx fails with the server's own words: PT_ERROR_DENIED for 401 and 403, PT_ERROR_INPUT for 400,
 * 409 and 422, PT_ERROR_LIMIT for 413, else as pt_http_reply_check does. */
PtHttpReply *pt_client_send(PtClient *client, const PtHttpRequest *request, GError **error);
