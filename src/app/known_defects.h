/* Joins defect reports to failed runs and to the commits that fixed them. */
#pragma once

#include "base/output.h"
#include "changes/mine/mined.h"
#include "defects/tracker.h"
#include "logs/cause/cause.h"

/* A failure as if it were reported now: its key line is the title, and its causes are the text. */
PtDefect *pt_defect_of_causes(const PtCauses *causes);

/* The PtMatch pointers of stored reports that are close to a failure. */
GPtrArray *pt_known_defects_find(PtStore *store, const char *project, const PtCauses *causes, GError **error);

/* An array with an object for each PtMatch. */
json_t *pt_matches_to_json(const GPtrArray *matches);

/* Marks the fix of a stored report as bad where a later fix blames a bugfix commit that names the report. Adds their
 * number to `marked`. */
bool pt_defects_mark_blamed(PtStore *store, const char *project, const PtMined *mined, double fix_threshold,
                            int64_t *marked, GError **error);

/* pt_team_want for a search with this new report. */
bool pt_defects_want_similar(PtStore *store, const PtDefect *report);
