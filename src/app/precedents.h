/* Earlier runs that failed the same way, and whether a rerun of their commit passed. */
#pragma once

#include "base/output.h"
#include "logs/cause/cause.h"
#include "logs/runs/run.h"

#define PT_SHOWN_PRECEDENTS 3

typedef struct {
    GPtrArray *runs;                    /* PtRun: the latest few, newest first */
    PtRun *reruns[PT_SHOWN_PRECEDENTS]; /* for each, the rerun that passed, or NULL */
    int64_t total;
} PtPrecedents;

/* Those of `cause`. With `before`, only runs that started before it; `project` may be NULL for any. */
PtPrecedents *pt_precedents_find(PtStore *store, const char *project, const PtRun *before, const PtCause *cause,
                                 GError **error);
void pt_precedents_free(PtPrecedents *precedents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPrecedents, pt_precedents_free)

/* Appends lines that are safe for a terminal; none if there are no precedents. */
void pt_precedents_render(const PtPrecedents *precedents, GString *out);

/* An array with an object for each run. */
json_t *pt_precedents_to_json(const PtPrecedents *precedents);
