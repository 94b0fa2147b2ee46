/* What commands learned from the repository, kept for readers that have none, such as a server. The newest record of a
 * kind and name stands, and each is dropped after a year. */
#pragma once

#include "base/output.h"
#include "changes/mine/report.h"
#include "changes/risk/risk.h"
#include "store/store.h"

#define PT_ASSESSED_RISK "risk"         /* named by its commit; the API's RiskyChange */
#define PT_ASSESSED_CHANGE "change"     /* named by its commit; its `base` and changed `paths` */
#define PT_ASSESSED_HOTSPOTS "hotspots" /* named ""; the rows of `commits hotspots` */

/* Takes over `document`, an object. */
bool pt_assessment_record(PtStore *store, const char *project, const char *kind, const char *name, double score,
                          json_t *document, GError **error);

/* Does nothing for a change that is empty or not committed. */
bool pt_assessment_record_risk(PtStore *store, const char *project, const PtRepo *repo, const PtRisk *risk,
                               GError **error);

/* The top files and folders, whatever the report's limit. */
bool pt_assessment_record_hotspots(PtStore *store, const char *project, const PtHistoryReport *report, GError **error);

/* The document, or JSON's null if there is none. `name` may be NULL. */
json_t *pt_assessment_load(PtStore *store, const char *project, const char *kind, const char *name, GError **error);

/* An array of the documents recorded since a time in microseconds, the highest score first. */
json_t *pt_assessments_list(PtStore *store, const char *project, const char *kind, int64_t since, int64_t limit,
                            GError **error);

/* Of one project or, for NULL, of all. */
bool pt_assessments_merge(PtStore *to, PtStore *from, const char *project, GError **error);
