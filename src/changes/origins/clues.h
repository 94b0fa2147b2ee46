/* The old lines of a changed file whose origins may have induced the defect, if the change is a fix. */
#pragma once

#include "changes/mine/drafts.h"

typedef enum {
    PT_CLUE_DELETED,  /* code that the change removed or rewrote; a hunk's lines weigh 1 together */
    PT_CLUE_ADJACENT, /* the nearest code on each side of an insertion */
    PT_CLUE_NEAR,     /* code in the same block, less with distance */
    PT_CLUE_ECHO,     /* near, and holds a name that the change adds or removes */
    PT_CLUE_MENTION,  /* deleted or near, and holds a name from the message */
    PT_CLUE_HEAD,     /* opens the function */
    PT_CLUE_USE,      /* anywhere in the file, and one of few to hold such a name */
    PT_CLUE_KIND_COUNT
} PtClueKind;

typedef struct {
    uint32_t line;
    PtClueKind kind;
    float weight;
} PtClue;

/* Also adds to the draft's code_words. */
GArray *pt_clues_find(PtDraft *draft, const PtLines *before, const PtLines *after, const GArray *edits,
                      PtCommentSyntax syntax);
