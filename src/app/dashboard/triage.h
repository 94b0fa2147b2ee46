/* Defect reports with their estimates, as src/server/api/defects.embed.json describes them. */
#pragma once

#include "app/dashboard/digest.h"
#include "defects/defect.h"

#define PT_MOST_LISTED_DEFECTS 50

extern const PtDigest pt_digest_of_defects;

/* The newest reports in one state. `before` is NULL, or the id of the last one on the page before. */
json_t *pt_triage_list_load(PtStore *store, const char *project, PtResolution state, const char *before, int64_t limit,
                            GError **error);

json_t *pt_triage_search(PtStore *store, const char *project, const char *text, int64_t limit, GError **error);

/* A report that is filed now, from the members of a JSON object. Its text is redacted. */
PtDefect *pt_defect_from_json(const json_t *object, bool needs_id, GError **error);

/* The schema TriagedDefect. */
json_t *pt_triage_report(PtStore *store, const char *project, const PtDefect *defect, GError **error);
