/* What the editor is shown, kept up by threads of its own: no call here waits for git, the store or the server. */
#pragma once

#include "editor/rpc.h"
#include "editor/workspace.h"

#define PT_SHOW_RISK "portent.showRisk"
#define PT_SHOW_RUNS "portent.showRuns"

/* What the editor said that it can do. */
typedef struct {
    bool refreshes_lenses, shows_documents;
} PtEditorAbilities;

typedef struct PtSession PtSession;

/* Borrows `rpc` and `workspace`. It sends nothing before pt_session_start. */
PtSession *pt_session_new(PtRpc *rpc, const PtWorkspace *workspace, PtEditorAbilities abilities, GError **error);
void pt_session_start(PtSession *session);

/* Frees it and returns true, unless a thread is still in slow work after a moment: then the process must just end. */
bool pt_session_end(PtSession *session);

/* NULL `text` closes the document. Those outside the workspace are ignored. */
void pt_session_set_text(PtSession *session, const char *uri, const char *text, size_t length);

/* Scores the change again. */
void pt_session_rescore(PtSession *session);

/* Replies to a request for code lenses. */
void pt_session_give_lenses(PtSession *session, json_t *id, const char *uri);

/* Opens the report behind a lens. False if there is no such command. */
bool pt_session_show(PtSession *session, const char *command);
