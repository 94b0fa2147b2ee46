/* The language server: the protocol's life cycle, and its methods. */
#pragma once

#include "editor/workspace.h"

#include <stdio.h>

/* Fills in all but the roots, once the editor has named them. What it lends must outlive the server. */
typedef bool (*PtWorkspaceOpener)(PtWorkspace *workspace, void *data, GError **error);

typedef struct {
    bool orderly; /* the editor asked for a shutdown first */
    bool settled; /* no thread is left; else the process must end at once, with nothing freed */
} PtEditorEnding;

/* Serves one editor until it says `exit` or closes `input`. */
PtEditorEnding pt_editor_serve(FILE *input, FILE *output, PtWorkspaceOpener open, void *data);
