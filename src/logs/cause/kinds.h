/* What a line is, by the conventions of compilers, test runners, runtimes and build tools. A line may be of several
 * kinds. The model learns what each is worth. */
#pragma once

#include "logs/line/line.h"

#include <glib.h>

typedef enum {
    PT_KIND_COMPILER_ERROR,
    PT_KIND_LINT,
    PT_KIND_TEST_FAILED,
    PT_KIND_ASSERTION,
    PT_KIND_EXCEPTION,
    PT_KIND_CRASH,
    PT_KIND_ENVIRONMENT, /* something is missing, refused, full or unreachable */
    PT_KIND_ERROR_LABEL, /* "error:" and the like, from any tool */
    PT_KIND_NUMBERED,    /* "1) …", as in lists of failures */
    PT_KIND_LOCATED,     /* starts with a source position */
    PT_KIND_HEADING,     /* announces the failures below it */
    PT_KIND_FRAME,
    PT_KIND_SNIPPET, /* quoted source, or the caret under it */
    PT_KIND_DIFF,
    PT_KIND_CONSEQUENCE, /* an outer tool reports that an inner one failed */
    PT_KIND_ADVICE,
    PT_KIND_BAD_TOTAL,
    PT_KIND_GOOD_TOTAL,
    PT_KIND_PASSED,
    PT_KIND_WARNING,
    PT_KIND_TOLERATED, /* ignored, expected, skipped or retried */
    PT_KIND_ROUTINE,   /* downloading, compiling and other progress */
    PT_KIND_LOGGED,    /* a program's own log record */
    PT_KIND_RULE,      /* ===== */
    PT_KIND_TRACEBACK, /* opens a stack trace whose error comes last */
    PT_KIND_STEP_PASSED,
    PT_KIND_RECAP,  /* a closing list of failures that were reported above */
    PT_KIND_STRICT, /* a tool fails because of its warnings */
    PT_KIND_COUNT,
} PtKind;

#define PT_KIND(name) (UINT32_C(1) << PT_KIND_##name)

/* The kinds that state a fault, rather than follow from one. */
#define PT_KINDS_FAULT                                                                                                 \
    (PT_KIND(COMPILER_ERROR) | PT_KIND(LINT) | PT_KIND(TEST_FAILED) | PT_KIND(ASSERTION) | PT_KIND(EXCEPTION) |        \
     PT_KIND(CRASH) | PT_KIND(ENVIRONMENT) | PT_KIND(ERROR_LABEL))

/* Serves one thread at a time. */
typedef struct PtKinds PtKinds;

PtKinds *pt_kinds_new(void);
void pt_kinds_free(PtKinds *kinds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtKinds, pt_kinds_free)

/* The line's kinds, as PT_KIND() bits. Its first `tag` bytes are known to be a tag. */
uint32_t pt_kinds_of(PtKinds *kinds, const PtLine *line, size_t tag);

/* The bytes of indentation and tags, such as "[ERROR] " or "web_1 | ", before the line's own text. */
size_t pt_kinds_margin(PtKinds *kinds, const PtLine *line, size_t tag);
