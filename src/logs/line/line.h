/* One line of a CI log, as every analysis sees it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Only this many leading bytes of a line's last overwrite are analysed. */
#define PT_LINE_MAX_BYTES 4096

/* How the line starts by which `watch --cancel` says that it stops a job. */
#define PT_STOP_NOTICE "portent: cancelling the job"

/* PtLine.time_us of a line whose prefix gave no time. */
#define PT_LINE_NO_TIME INT64_MIN

typedef enum {
    PT_LINE_BLANK = 1 << 0, /* the text is empty or white space */
    PT_LINE_RED = 1 << 1,   /* colours that an escape on this line switched on */
    PT_LINE_YELLOW = 1 << 2,
    PT_LINE_GREEN = 1 << 3,
    PT_LINE_BOLD = 1 << 4,
    PT_LINE_SECTION_START = 1 << 5, /* the text, if any, is the section's title */
    PT_LINE_SECTION_END = 1 << 6,
    PT_LINE_CI_ERROR = 1 << 7,   /* ##[error] or ::error::, which is removed from the text */
    PT_LINE_CI_WARNING = 1 << 8, /* the same for warnings */
    PT_LINE_RUNNER = 1 << 9,     /* the CI system wrote it, so a wrapper would never see it */
    /* With RUNNER: the CI system's report that a step or the job failed, such as
     * "Process completed with exit code 1". The cause is above it. */
    PT_LINE_VERDICT = 1 << 10,
    PT_LINE_COMMAND = 1 << 11,     /* echo of a command: "$ make", "+ make", "[command]make" */
    PT_LINE_OVERWRITTEN = 1 << 12, /* a lone CR replaced earlier text: a progress bar */
    PT_LINE_CLIPPED = 1 << 13,     /* longer than PT_LINE_MAX_BYTES */
    PT_LINE_UNFINISHED = 1 << 14,  /* no LF ended it */
    /* A test runner's row of dots holds an F or E: "test_a.py ..F.". It claims PT_WORD_FAIL. */
    PT_LINE_FAILED_MARK = 1 << 15,
} PtLineFlag;

/* Classes of words, found in any letter case and also inside names ("TypeError"). */
typedef enum {
    PT_WORD_ERROR = 1 << 0,     /* error, ERR! */
    PT_WORD_FAIL = 1 << 1,      /* fail, not ok */
    PT_WORD_FATAL = 1 << 2,     /* fatal, critical */
    PT_WORD_EXCEPTION = 1 << 3, /* exception */
    PT_WORD_PANIC = 1 << 4,     /* panic, oops */
    PT_WORD_WARNING = 1 << 5,   /* warn, deprecated */
    PT_WORD_TIMEOUT = 1 << 6,   /* timeout, timed out */
    PT_WORD_NOT_FOUND = 1 << 7, /* not found, no such, missing, undefined, unresolved */
    PT_WORD_DENIED = 1 << 8,    /* denied, refused, forbidden, unauthorized */
    PT_WORD_CRASH = 1 << 9,     /* killed, segfault, abort, core dumped, out of memory */
    PT_WORD_ASSERT = 1 << 10,   /* assert, expected, mismatch */
    PT_WORD_CANNOT = 1 << 11,   /* cannot, can't, could not, unable */
    PT_WORD_INVALID = 1 << 12,  /* invalid, illegal, unexpected, unsupported, conflict */
    PT_WORD_TRACE = 1 << 13,    /* traceback, backtrace, call trace, caused by */
    PT_WORD_EXIT = 1 << 14,     /* exit code, exit status, exited, non-zero */
    PT_WORD_RETRY = 1 << 15,    /* retry, retrying */
} PtWordClass;

#define PT_WORD_CLASS_COUNT 16
/* The classes of the usual `grep -iE 'error|fail|fatal|exception|panic'`. */
#define PT_WORDS_GREP (PT_WORD_ERROR | PT_WORD_FAIL | PT_WORD_FATAL | PT_WORD_EXCEPTION | PT_WORD_PANIC)

/* The slices are not NUL-terminated and are lent only for the call that hands the line over. */
typedef struct {
    uint64_t number; /* from 1; lines end at LF only */
    uint64_t offset; /* of the line's first byte in the stream */
    /* Hash of the text with its variable parts masked; never 0. Equal on every machine. */
    uint64_t signature;
    /* Microseconds since 1970, or since some midnight where the log gives no date. */
    int64_t time_us;
    const char *raw; /* the line without its LF; only a part of it when CLIPPED */
    /* What a terminal would show, without the CI system's prefix and markers or trailing white
     * space. It may hold invalid UTF-8 and control bytes: show it through base/text.h. */
    const char *text;
    uint32_t raw_length;
    uint32_t text_length; /* at most PT_LINE_MAX_BYTES */
    uint32_t lane;        /* hash of the name of the parallel stage that wrote it, or 0 */
    uint16_t flags;       /* PtLineFlag */
    uint16_t words;       /* PtWordClass, wherever the word stands */
    /* Those of `words` that the line states: not part of a path, name or option ("error.c",
     * "-Werror") and not denied ("0 failed", "Errors: 0", "no warnings", "exit code 0"). */
    uint16_t claims;
} PtLine;
