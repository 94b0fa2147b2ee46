/* The text of the one comment on a request: a marker, then an entry for each job. Merging gives the same text in any
 * order and any number of times, which is what lets matrix legs post at once. */
#pragma once

#include "providers/notice/notice.h"

#define PT_COMMENT_MARKER "<!-- portent -->"

typedef struct PtCommentBody PtCommentBody;

PtCommentBody *pt_comment_body_new(void);
void pt_comment_body_free(PtCommentBody *body);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCommentBody, pt_comment_body_free)

/* Takes in the entries of a posted comment. Of two for one job, that of the later run or stage stays. */
void pt_comment_body_merge(PtCommentBody *body, const char *text);

typedef enum {
    PT_ENTRY_NOT_NEEDED, /* good news of a job that has no entry, or news older than its entry */
    PT_ENTRY_SAME_VERDICT,
    PT_ENTRY_NEW_VERDICT,
} PtEntryChange;

PtEntryChange pt_comment_body_add(PtCommentBody *body, const PtNotice *notice);

/* Failures first, in at most 65,000 bytes: evidence goes before any verdict does. */
char *pt_comment_body_render(const PtCommentBody *body);
