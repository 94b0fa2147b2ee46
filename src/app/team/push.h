/* Sends a mirror's outbox, a few megabytes at a time. An entry goes once the server has said that it is stored. */
#pragma once

#include "app/team/client.h"
#include "store/store.h"

/* Adds to `sent`. A record that the server refuses stays and is the error, but holds up no other. */
bool pt_push(PtClient *client, PtStore *mirror, const char *project, bool open_runs, int64_t *sent, GError **error);
