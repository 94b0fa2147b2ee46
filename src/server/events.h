/* Live events, sent to each reader of GET /api/v1/events?project=… on every server that shares the store.
 * Events are hints and the store is the truth: a reader that lags or reconnects misses some, and loads afresh. */
#pragma once

#include "server/route.h"

enum {
    PT_EVENT_MAX_BYTES = 64 * 1024 /* of data, as JSON */
};

/* Call it after the commit, from any thread. It never waits for the store or a reader. `name` is the event's type,
 * in lower-case letters. Takes `data`. An event that is too large is dropped, with a line in the log. */
void pt_events_publish(PtServer *server, const char *project, const char *name, json_t *data);
