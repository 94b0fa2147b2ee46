/* The thread that stores runners' parcels, many to a transaction, and answers each after the commit. */
#pragma once

#include "server/route.h"

typedef struct PtCommitter PtCommitter;

PtCommitter *pt_committer_start(PtServer *server, GError **error);

/* Stores and answers what it holds. */
void pt_committer_stop(PtCommitter *committer);

/* Checks the parcel in the request's body, and defers the reply. Never waits for the store. */
bool pt_committer_take(PtCommitter *committer, PtRequest *request, GError **error);
