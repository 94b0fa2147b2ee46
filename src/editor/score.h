/* The risk of the uncommitted change, in words. */
#pragma once

#include "editor/workspace.h"

typedef struct {
    char *title;    /* one line; NULL with no change */
    char *report;   /* as `portent risk` prints it */
    char *riskiest; /* the resolved path of the riskiest of several files, or NULL */
} PtScore;

/* `scratch` is a folder of the caller's own. Outside a repository there is no change. */
bool pt_score_change(const PtWorkspace *workspace, const char *scratch, PtScore *score, GError **error);
void pt_score_clear(PtScore *score);
