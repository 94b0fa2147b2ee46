/* Puts reports into the store, and keeps its index in step with them. */
#pragma once

#include "defects/defect.h"
#include "store/store.h"

typedef struct {
    int64_t added, updated, unchanged;
} PtShelved;

/* Adds the PtDefect pointers, or updates those that the store has. A report that the store has as fixed and that comes
 * back open was reopened: its fix went bad. Counts are added to `shelved`. */
bool pt_defects_shelve(PtStore *store, const char *project, GPtrArray *defects, PtShelved *shelved, GError **error);

/* Whether there are reports but no index that this program can read. */
bool pt_defects_lack_index(PtStore *store, const char *project, bool *lacking, GError **error);
/* Rebuilds such an index. */
bool pt_defects_renew_index(PtStore *store, const char *project, GError **error);

/* Adds another store's reports, of one project or, for NULL, of all. Where both have a report, a closed one wins over
 * an open one, and else `to` keeps its own. */
bool pt_defects_merge(PtStore *to, PtStore *from, const char *project, unsigned threads, GError **error);
