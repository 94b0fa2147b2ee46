/* Questions to a project's stored reports. */
#pragma once

#include "defects/signals.h"

typedef struct PtTracker PtTracker;

/* `store` and `project` must outlive it. */
PtTracker *pt_tracker_open(PtStore *store, const char *project, GError **error);
void pt_tracker_free(PtTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtTracker, pt_tracker_free)

const PtCatalog *pt_tracker_catalog(const PtTracker *tracker);

bool pt_tracker_find_neighbourhood(PtTracker *tracker, PtCase *report, GError **error);

typedef struct {
    PtDefect *original;
    char *via; /* the id of the duplicate of it that matched, or NULL */
    float likeness;
    bool regression; /* the original was fixed before this was filed */
    GStrv words;
} PtMatch;

/* At most `limit` PtMatch pointers, or all for 0, best first; none if nothing is close. */
GPtrArray *pt_tracker_find_similar(PtTracker *tracker, const PtDefect *defect, uint32_t limit, GError **error);

/* The same for a few words that someone typed, which are never close to a whole report: any that shares one counts. */
GPtrArray *pt_tracker_search(PtTracker *tracker, const PtDefect *words, uint32_t limit, GError **error);

/* The ids of the reports that its answers so far rest on. */
GPtrArray *pt_tracker_list_sources(PtTracker *tracker, GError **error);
