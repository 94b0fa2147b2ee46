/* Tells whether a commit fixes a bug, from its message and its shape, never from its author or its time. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* The probability from which a commit counts as a bugfix, unless the user moves it. */
#define PT_FIX_THRESHOLD 0.45

/* A count that is not known is negative. */
typedef struct {
    const char *message; /* whole, with its trailers; any bytes */
    size_t length;
    int64_t files, added, deleted;
    bool merge;
} PtFixInput;

/* What the author said of the commit in a form meant for programs. */
typedef enum {
    PT_WORD_NONE,
    PT_WORD_FIX_PREFIX,   /* Conventional Commits: "fix(parser): ..." */
    PT_WORD_OTHER_PREFIX, /* "feat: ...", "docs: ..." */
    PT_WORD_TRAILER,      /* "Fixes: <commit>" */
    PT_WORD_REVERT,
} PtAuthorWord;

typedef struct {
    float probability;
    PtAuthorWord word;
} PtFixVerdict;

typedef struct PtFixModel PtFixModel;

/* The last bugfix model among `paths` (the --model files: NULL-terminated, or NULL), else the built-in one. */
PtFixModel *pt_fix_model_load(const char *const *paths, GError **error);
void pt_fix_model_free(PtFixModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtFixModel, pt_fix_model_free)

/* Differs between models, so that stored verdicts can be told from stale ones. */
uint64_t pt_fix_model_digest(const PtFixModel *model);

/* Thread-safe, and allocates nothing. */
PtFixVerdict pt_fix_classify(const PtFixModel *model, const PtFixInput *input);

/* "model", "prefix", "trailer" or "revert". */
const char *pt_author_word_name(PtAuthorWord word);
