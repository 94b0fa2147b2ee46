/* Keeps jobs followed. Each is a piece of the store's work, so one server follows it, and another if that one dies. */
#pragma once

#include "server/route.h"

typedef struct PtKeeper PtKeeper;

PtKeeper *pt_keeper_new(PtServer *server, GError **error);

/* Hands its jobs back to the queue. */
void pt_keeper_free(PtKeeper *keeper);

const GPtrArray *pt_keeper_places(const PtKeeper *keeper); /* see places.h */

/* Does nothing to a job that is queued or followed already. `default_branch` may be NULL. */
bool pt_keeper_add(PtKeeper *keeper, PtStore *store, const char *project, const char *address,
                   const char *default_branch, GError **error);
