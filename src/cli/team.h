/* The command's store: its own file or, with --server, the mirror of the team's. */
#pragma once

#include "app/team/team.h"
#include "cli/command.h"

/* With --server, what `needs` names (NULL for only mutes and aliases) is pulled first, and what the command writes is
 * pushed after it. A server that is gone stops only a command that merely reads and is in no job's path. */
PtStore *pt_call_open_store(PtCall *call, PtStoreMode mode, const PtNeeds *needs, GError **error);

/* The same for reading another project than the call's, which the token must cover too. */
PtStore *pt_call_open_other_project(PtCall *call, const char *project, const PtNeeds *needs, GError **error);

/* They borrow from `call`, which must have a server. */
PtTeamOptions pt_call_team_options(PtCall *call, double seconds);

/* Sets `team` to the call's, or to NULL without --server. The caller pulls and pushes by itself. */
bool pt_call_new_team(PtCall *call, double seconds, PtTeam **team, GError **error);

/* After the command: sends what it wrote through pt_call_open_store. */
void pt_call_finish_team(PtCall *call);
