/* A project's test memory, as a cache of its stored builds. Only the default branch's is stored, and a branch adds its
 * own builds to that as it loads. Loading never writes. */
#pragma once

#include "store/store.h"
#include "suites/order/memory.h"

/* The memory that a build of `lineage` ("" for the default branch) is ordered by. A new project's is empty. */
PtSuiteMemory *pt_suite_history_load(PtStore *store, const char *project, const char *lineage, GError **error);

/* Brings the stored memory up to date after builds were added to `lineage`. That only makes loading cheaper. */
bool pt_suite_history_learn(PtStore *store, const char *project, const char *lineage, GError **error);

/* The ids of the builds that loading reads beside the stored memory. */
GPtrArray *pt_suite_history_list_sources(PtStore *store, const char *project, const char *lineage, GError **error);
