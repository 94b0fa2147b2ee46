/* All that can be said of commits without knowing their history. Threads make drafts side by side. */
#pragma once

#include "base/redact.h"
#include "changes/fixes/fixes.h"
#include "changes/mine/lines.h"
#include "changes/mine/records.h"
#include "git/attributes.h"
#include "git/trees.h"

typedef struct {
    const PtFileDelta *delta;
    PtFileChange change; /* only its counts, kind and status */
    GPtrArray *edits;    /* per parent, a GArray of the PtEdit that are more than white space */
    GArray *clues;       /* PtClue */
} PtDraftFile;

typedef struct {
    PtCommit commit; /* without its indexes */
    char *author, *message;
    GArray *message_words; /* see origins/words.h */
    GArray *code_words;
    PtDraftFile *files; /* commit.n_changes */
    PtDiffTokens tokens;
} PtDraft;

typedef struct {
    PtDraft *drafts;
    size_t count;
    GPtrArray *deltas;
    PtDraftFile *files;
} PtDrafts;

/* Takes over `deltas`, whose `commit` fields are below `count`. */
PtDrafts *pt_drafts_new(size_t count, GPtrArray *deltas);
void pt_drafts_free(PtDrafts *drafts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtDrafts, pt_drafts_free)

/* The steps, in order. An unmined change sets its own text in place of the first. */
bool pt_drafts_read_texts(PtDrafts *drafts, const PtRepo *repo, const PtOid *commits, PtRedactor *redactor,
                          GError **error);
bool pt_drafts_read_files(PtDrafts *drafts, const PtRepo *repo, const PtAttributes *attributes, GError **error);
void pt_draft_classify(PtDraft *draft, const PtFixModel *fixes);
