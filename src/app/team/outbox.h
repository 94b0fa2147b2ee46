/* A mirror's list of what was written there and has not reached the server. Triggers keep it, so no writer can forget
 * it and no kill can part it from the write. A mirror is always an SQLite file. */
#pragma once

#include "app/team/units.h"

/* Makes a store a mirror, or brings its triggers up to date. */
bool pt_outbox_install(PtStore *mirror, GError **error);

/* A transaction whose writes are not noted. Commit it with pt_outbox_commit_unnoted. */
PtTransaction *pt_outbox_begin_unnoted(PtStore *mirror, GError **error);
bool pt_outbox_commit_unnoted(PtStore *mirror, PtTransaction *transaction, GError **error);

/* PtUnit pointers, in the order of their last change. Without `open_runs`, a run that is still being written waits. */
GPtrArray *pt_outbox_list(PtStore *mirror, const char *project, bool open_runs, GError **error);

/* Removes an entry that pt_outbox_list gave, unless the unit has changed again. */
bool pt_outbox_remove(PtStore *mirror, const char *project, const PtUnit *unit, GError **error);

/* Removes the entries of a kind: those with that first key or, for NULL, all. */
bool pt_outbox_drop(PtStore *mirror, const char *project, PtUnitKind kind, const char *key, GError **error);

bool pt_outbox_count(PtStore *mirror, const char *project, int64_t *count, GError **error);

/* Whether pulling `unit` could overwrite something unsent. */
bool pt_outbox_guards(PtStore *mirror, const char *project, const PtUnit *unit, bool *guarded, GError **error);
