/* The analyser's hold on the sender process. Only the waits that are named here depend on the server. */
#pragma once

#include "app/watch/inbox.h"
#include "app/watch/sender.h"
#include "app/watch/watcher.h"

typedef struct PtUplink PtUplink;

/* Call it before any thread starts or store opens: it forks. */
PtUplink *pt_uplink_start(const PtSenderOptions *options, GError **error);

/* Waits a few seconds for the job's memory, and less if the job ends, and returns whether it came. The job's output
 * gathers in `inbox` meanwhile. */
bool pt_uplink_await_memory(PtUplink *uplink, PtInbox *inbox);

/* Never waits. */
void pt_uplink_send(PtUplink *uplink, const PtStoredStep *step);

/* Gives the first trouble with the server, once, with its consequence; else NULL. Never waits. */
char *pt_uplink_collect(PtUplink *uplink);

/* The same, after waiting a moment for the saved run to be sent. If it is not by then, the sender goes on alone.
 * Frees `uplink`. */
char *pt_uplink_finish(PtUplink *uplink);
