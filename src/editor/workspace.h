/* The folder that the editor has open, and where its news comes from. */
#pragma once

#include "app/team/team.h"
#include "changes/risk/risk.h"

typedef struct {
    char *root;      /* as the editor spells it */
    char *real_root; /* with links resolved */

    const char *store_path, *project;
    PtTeam *team; /* or NULL */
    /* Scores the working change of `repo`. One thread calls it. */
    PtRisk *(*assess)(const PtRepo *repo, void *data, GError **error);
    void *data;
} PtWorkspace;

/* The file's path with links resolved, or NULL if that is outside the workspace. */
char *pt_workspace_resolve(const PtWorkspace *workspace, const char *path);

/* The same for a file: URI. */
char *pt_workspace_resolve_uri(const PtWorkspace *workspace, const char *uri);

/* The URI of a resolved path, under the root as the editor spells it. */
char *pt_workspace_uri(const PtWorkspace *workspace, const char *resolved);
