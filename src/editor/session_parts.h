/* What the request side of a session and its threads share. */
#pragma once

#include "editor/chore.h"
#include "editor/diagnostics.h"
#include "editor/score.h"
#include "editor/session.h"

typedef enum {
    PT_CHORE_SCORE, /* git and the risk model */
    PT_CHORE_READ,  /* the checkout and the store */
    PT_CHORE_PULL,  /* the server */
    PT_CHORE_SHOW,  /* diagnostics */
    PT_CHORE_HURRY, /* lenses that have waited long enough */
    PT_CHORE_COUNT
} PtChoreKind;

struct PtSession {
    PtRpc *rpc;
    const PtWorkspace *workspace;
    PtEditorAbilities abilities;
    char *scratch; /* a temporary folder */
    PtChore *chores[PT_CHORE_COUNT];

    /* Each of these belongs to one chore. */
    PtCheckout *checkout;
    json_t *published;

    GMutex lock; /* guards the rest; never held during slow work */
    bool started, ended;
    bool troubled[PT_CHORE_COUNT]; /* the user was told */
    bool reopened;                 /* a document, since diagnostics were last sent */
    GHashTable *documents;         /* PtDocument by resolved path */
    GPtrArray *findings;           /* replaced, never changed */
    PtScore score;
    unsigned scores_asked, scores_made;
    json_t *lens_requests; /* [id, uri] of those that wait for a score */
    gint64 lenses_due;     /* when they stop waiting, by the monotonic clock */
};

/* Makes the chores, which do nothing until the session has started. */
void pt_session_make_chores(PtSession *session);

/* These two need the lock. */
void pt_session_answer_lens_requests(PtSession *session);
void pt_session_refresh_lenses(PtSession *session);
