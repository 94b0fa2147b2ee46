/* What the handlers that only read have in common. */
#pragma once

#include "logs/runs/run.h"
#include "server/route.h"

/* Ends a route that replies with what `function` returns, all of which it reads from one state of the store. */
#define PT_LOADED(function) .handle = pt_reply_loaded, .load = (function)
bool pt_reply_loaded(PtRequest *request, GError **error);

/* The project's run that the path's {run} names. */
PtRun *pt_request_run(const PtRequest *request, GError **error);

/* A parameter of the query; NULL also where it is empty, as a form sends a filter that is not in use. */
const char *pt_request_filter(const PtRequest *request, const char *name);

/* The query's `q`, which must be there. */
const char *pt_request_sought(const PtRequest *request, GError **error);

/* The query's `days`; 0 with an error. */
int64_t pt_request_days(const PtRequest *request, GError **error);

/* The query's `limit`; 0 with an error. */
int64_t pt_request_limit(const PtRequest *request, int64_t usual, int64_t most, GError **error);
