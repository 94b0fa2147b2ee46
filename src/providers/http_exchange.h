/* One request and its reply, through libcurl. Only providers/http.c uses this. */
#pragma once

#include "providers/http.h"

/* Connections kept open between requests. */
typedef struct PtHttpPool PtHttpPool;

PtHttpPool *pt_http_pool_new(GError **error);
void pt_http_pool_free(PtHttpPool *pool);

typedef struct {
    const PtHttpRequest *request;
    const char *url, *description, *credential;
    double timeout;
    bool sent;     /* set on failure: the service may have got the request */
    bool may_pass; /* set on failure: another try may work */
} PtHttpExchange;

PtHttpReply *pt_http_exchange(PtHttpPool *pool, PtHttpExchange *exchange, GError **error);
