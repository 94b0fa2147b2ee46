/* Takes another store's runs. A run moves whole, and memories are learned anew, never copied. */
#pragma once

#include "store/copy.h"

/* `parts` names the tables whose rows belong to a run by (project, run_id), parents first, and ends with NULL. */
bool pt_runs_merge(PtStore *to, PtStore *from, const char *const *parts, const PtMergeScope *scope,
                   PtMergeCounts *counts, GError **error);
