/* What the lines of a diff are made of, in terms that most programming languages share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Counts over added lines, unless the name says otherwise. */
typedef enum {
    PT_TOKEN_CODE_LINES, /* neither blank nor a comment */
    PT_TOKEN_COMMENT_LINES,
    PT_TOKEN_DELETED_CODE_LINES,
    PT_TOKEN_MOVED_LINES, /* added, and deleted elsewhere in the change, white space aside */
    PT_TOKEN_BRANCHES,
    PT_TOKEN_DELETED_BRANCHES,
    PT_TOKEN_LOOPS,
    PT_TOKEN_EXITS, /* return, goto, break, throw */
    PT_TOKEN_MEMORY,
    PT_TOKEN_CONCURRENCY,
    PT_TOKEN_ERRORS,
    PT_TOKEN_DECLARATIONS, /* imports, macros and constants */
    PT_TOKEN_CALLS,
    PT_TOKEN_ASSIGNMENTS,
    PT_TOKEN_INDEXES,
    PT_TOKEN_STRINGS,
    PT_TOKEN_COUNT
} PtCodeTokenKind;

/* All zeros to begin with. Only `counts` is worth keeping once the change has been read. */
typedef struct {
    uint32_t counts[PT_TOKEN_COUNT];
    uint32_t unmatched[2048]; /* hashes of lines that may yet turn out to have moved */
} PtDiffTokens;

/* Reads one added or deleted line of a source file, without its "+" or "-". Thread-safe. */
void pt_diff_tokens_add(PtDiffTokens *tokens, const char *line, size_t length, bool added);
