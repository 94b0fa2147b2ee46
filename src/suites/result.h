/* Test results, and the build that they belong to. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define PT_TEST_MAX_NAME_BYTES 1024
#define PT_TEST_MAX_MESSAGE_BYTES 512

/* Stores hold these numbers. */
typedef enum {
    PT_TEST_PASSED = 0,
    PT_TEST_FAILED = 1, /* errors and timeouts too */
    PT_TEST_FLAKY = 2,  /* failed, and passed on another attempt */
    PT_TEST_SKIPPED = 3,
} PtTestOutcome;

/* Strings are valid UTF-8, redacted, and belong to the build. */
typedef struct {
    const char *name;     /* "CLASS::NAME" as reported, or a history's own name; unique within a build */
    const char *file;     /* its source file, or the class or package that stands for it as a path; "" if unknown */
    const char *function; /* `name` without parameters; the same pointer if it has none */
    const char *message;  /* why it failed; "" if unknown */
    double seconds;       /* of one attempt; NAN if unknown */
    PtTestOutcome outcome;
    uint16_t attempts; /* from 1 */
} PtTestResult;

/* A build, or the part of one that a shard or matrix leg ran. Strings that are unknown are NULL. */
typedef struct {
    const char *id;
    const char *job;
    const char *branch;
    const char *default_branch;
    const char *commit;
    double started_at;        /* seconds since 1970; NAN if unknown */
    GArray *results;          /* of PtTestResult */
    GPtrArray *changed_files; /* of const char *, from the top of the repository */
    uint32_t lines_added, lines_deleted;
    GStringChunk *strings; /* holds every string above */
} PtBuild;

PtBuild *pt_build_new(void);
void pt_build_free(PtBuild *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBuild, pt_build_free)

/* Lends a copy of `text` that lives as long as the build; NULL for NULL. */
const char *pt_build_keep(PtBuild *build, const char *text);

static inline PtTestResult *pt_build_result(const PtBuild *build, size_t index)
{
    return &g_array_index(build->results, PtTestResult, index);
}

/* "pass", "fail", "flaky" or "skip". */
const char *pt_test_outcome_name(PtTestOutcome outcome);

/* Reads the word that a report or a table has for an outcome, in any letter case. */
bool pt_test_outcome_parse(const char *text, size_t length, PtTestOutcome *outcome);
