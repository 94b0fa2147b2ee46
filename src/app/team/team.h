/* A project on the team's server, seen through a local store: its mirror.
 *
 * Commands read and write the mirror as any store. A pull makes the part that is needed equal to the server's; whatever
 * anybody writes there is noted in the mirror's outbox, in the same transaction, and stays until a push is answered. */
#pragma once

#include "app/team/client.h"
#include "app/team/needs.h"

typedef struct {
    const char *url, *project;
    const char *mirror;   /* its path */
    double seconds;       /* as for pt_client_new. A server that did not answer is left alone for a minute. */
    bool shares_commits;  /* mined history is pushed too */
    bool sends_open_runs; /* else a run that is still being written waits, for up to an hour */
    void (*warn)(const char *message); /* of a failure in pt_team_want; may be NULL */
} PtTeamOptions;

typedef struct PtTeam PtTeam;

/* Makes the mirror if it is missing, and contacts nobody. Do this before anything writes to the mirror. A team keeps no
 * store open, and may be used after a fork; one thread at a time. */
PtTeam *pt_team_new(const PtTeamOptions *options, GError **error);
void pt_team_free(PtTeam *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtTeam, pt_team_free)

bool pt_team_pull(PtTeam *team, const PtNeeds *needs, GError **error);

/* Sends the outbox. `sent` may be NULL. */
bool pt_team_push(PtTeam *team, int64_t *sent, GError **error);

/* How many records wait in the outbox. */
bool pt_team_count_unsent(PtTeam *team, int64_t *count, GError **error);

/* Empties the outbox. The next pull of those records undoes them. */
bool pt_team_discard(PtTeam *team, GError **error);

/* Keeps the mirror small, unless something is unsent. */
bool pt_team_shed(PtTeam *team, GError **error);

/* For code that learns what it needs as it goes: pulls if `store` is the mirror of a team of this process, and else
 * does nothing. Returns which it was: a failure is only a warning. `store` may be NULL, and must have no open query or
 * transaction. */
bool pt_team_want(PtStore *store, const PtNeeds *needs);

/* Posts to a path under /api/v1/. NULL if `store` is no such mirror, or the server gave no answer. */
json_t *pt_team_ask(PtStore *store, const char *path, const json_t *question);
