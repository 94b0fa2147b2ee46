/* What a mirror must hold before records from elsewhere join it. As with pt_team_want, a failed pull is only a
 * warning, and a store that is no mirror is left alone. */
#pragma once

#include "store/store.h"

/* The stored runs of these jobs, a set of names, without their logs. */
void pt_team_want_jobs(PtStore *store, GHashTable *jobs);

/* What the records of `project` in `source` will meet. Fails only if `source` cannot be read. */
bool pt_team_want_for_merge(PtStore *store, PtStore *source, const char *project, GError **error);
