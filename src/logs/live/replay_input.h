/* The two sources of a replay: a runs.csv, and the store. Both fill PtReplayRun values, oldest first. */
#pragma once

#include "base/table/reader.h"
#include "logs/live/replay.h"
#include "store/store.h"

typedef struct {
    GArray *runs;
    GPtrArray *sources; /* what the runs borrow from */
    GHashTable *mutes;
} PtReplayInput;

void pt_replay_input_free(PtReplayInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtReplayInput, pt_replay_input_free)

/* Both set the `scan` of `options`. `job` (may be NULL) picks one job; `default_branch` may be NULL. */
PtReplayInput *pt_replay_input_from_manifest(const char *path, const PtTableOptions *table, const char *job,
                                             const char *default_branch, PtReplayOptions *options, GError **error);
/* Borrows `store`. */
PtReplayInput *pt_replay_input_from_store(PtStore *store, const char *project, const char *job,
                                          PtReplayOptions *options, GError **error);
