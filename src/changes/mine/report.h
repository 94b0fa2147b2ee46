/* The results of the `commits` commands. A `limit` of 0 is none. */
#pragma once

#include "base/output.h"
#include "changes/mine/mined.h"

typedef struct {
    const PtRepo *repo;
    const PtMined *mined;
    double fix_threshold;
    size_t limit;
    GHashTable *files; /* for hotspots: the paths that exist now */
} PtHistoryReport;

/* Newest first. */
void pt_report_commits(const PtHistoryReport *report, PtOutput *out);
/* `fixes` holds commit indexes; NULL means every bugfix. */
void pt_report_origins(const PtHistoryReport *report, const GArray *fixes, bool blind, PtOutput *out);
void pt_report_hotspots(const PtHistoryReport *report, PtOutput *out);
