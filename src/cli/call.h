/* One call of a command: its arguments, and its options from flags, variables and portent.ini. */
#pragma once

#include "app/team/team.h"
#include "cli/command.h"

/* `words` follow the command's name and end with NULL. */
PtCall *pt_call_new(const PtCommand *command, char **words, GError **error);
/* Makes `folder` the current one, and reads the same words there, with that folder's settings. */
PtCall *pt_call_repeat_in(const PtCall *call, const char *folder, GError **error);
void pt_call_free(PtCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCall, pt_call_free)

/* What was wrong with each setting that a command with `survives_bad_settings` passed over. */
const GPtrArray *pt_call_bad_settings(const PtCall *call);

bool pt_call_wants_help(const PtCall *call);
int pt_call_status(const PtCall *call);
const PtCommand *pt_call_command(const PtCall *call);

/* Where the call keeps its team, which it frees. */
PtTeam **pt_call_team(PtCall *call);
