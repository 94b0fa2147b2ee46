/* A project's test memory, as a cache of its stored builds. Each branch has its own lineage; the default branch's is
 * "". Loading never writes. */
#pragma once

#include "store/store.h"

/* Brings the stored memory of a lineage up to date. That only makes loading cheaper. */
bool pt_suite_history_learn(PtStore *store, const char *project, const char *lineage, GError **error);
