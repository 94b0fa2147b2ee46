/* Settles who sends a message, where several would at once: jobs on one store, runners of one server, or that server.
 */
#pragma once

#include "store/store.h"

typedef struct {
    const char *project, *run_id, *channel;
    int state; /* a PtNoticeState */
} PtClaim;

/* The state that a job or a server last sent to the channel, or 0. */
bool pt_claim_find_sent(PtStore *store, const PtClaim *claim, int64_t *state, GError **error);

/* `granted` is false if the message is out already, or another is sending it. */
bool pt_claim_take(PtStore *store, const PtClaim *claim, bool *granted, GError **error);

/* After a message that did not go out. */
bool pt_claim_release(PtStore *store, const PtClaim *claim, GError **error);
