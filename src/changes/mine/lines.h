/* A file's content as lines, and the difference between two. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

/* Lines count from 0. */
typedef struct {
    uint32_t old_at, old_count, new_at, new_count;
} PtEdit;

typedef enum {
    PT_SYNTAX_PLAIN,
    PT_SYNTAX_SLASHES,
    PT_SYNTAX_HASH,
    PT_SYNTAX_DASHES,
} PtCommentSyntax;

typedef struct {
    GString *bytes;
    bool binary; /* then it has no lines */
    uint32_t count, capacity;
    uint32_t *starts; /* count + 1 */
    uint64_t *hashes;
} PtLines;

PtLines *pt_lines_new(void);
void pt_lines_free(PtLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtLines, pt_lines_free)

/* Call after filling `bytes`. `similar` (may be NULL) saves work where the two begin or end alike. */
void pt_lines_index(PtLines *lines, const PtLines *similar, bool too_large);

static inline PtSlice pt_line_at(const PtLines *lines, uint32_t line)
{
    return (PtSlice){lines->bytes->str + lines->starts[line], lines->bytes->str + lines->starts[line + 1]};
}

/* Neither blank nor a comment. */
bool pt_line_is_code(const PtLines *lines, uint32_t line, PtCommentSyntax syntax);

/* Appends the PtEdit list that turns one sequence into the other. */
void pt_diff(const uint64_t *before, uint32_t n_before, const uint64_t *after, uint32_t n_after, GArray *edits);

/* Appends what is left of `edit` once white space and comments at the end of code are disregarded. */
void pt_diff_loosely(const PtLines *before, const PtLines *after, PtEdit edit, PtCommentSyntax syntax, GArray *edits);
