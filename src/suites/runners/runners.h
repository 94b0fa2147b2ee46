/* Test runners: which tests exist now, which reported tests each stands for, and how to ask for some of them. */
#pragma once

#include "base/error.h"
#include "base/redact.h"

#include <stdint.h>

#define PT_RUNNER_NAMES "pytest|jest|go|ctest|maven|gradle|rspec|nextest|dotnet"

typedef struct PtRunner PtRunner;
typedef struct PtListing PtListing;

/* The smallest thing that a runner can be asked for: a test, a function with all its cases, a class or a file. */
typedef struct {
    const char *id;   /* as the runner knows it; unique, on one line, and all that a saved plan need keep */
    const char *name; /* as a report would name it, "CLASS::NAME" */
    const char *file; /* its source file, or its class or package as a path; NULL if unknown */
} PtListedTest;

/* One of PT_RUNNER_NAMES, or NULL. Everywhere below, the runner NULL is a plain list of names, one to a line. */
const PtRunner *pt_runner_find(const char *name);
/* The command whose output pt_listing_load reads, for messages. */
const char *pt_runner_list_command(const PtRunner *runner);

/* Lends the source of the runner's adapter; NULL if it needs none. */
const char *pt_runner_adapter(const PtRunner *runner);

/* Reads the runner's own listing; "-" is standard input. One that holds no test, or shows that listing failed, is an
 * error that names the right command. */
PtListing *pt_listing_load(const PtRunner *runner, const char *path, GError **error);
/* From ids kept earlier, such as a saved plan's. Test i has ids[i]; they must be distinct. */
PtListing *pt_listing_from_ids(const PtRunner *runner, const char *const *ids, size_t count);
void pt_listing_free(PtListing *listing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtListing, pt_listing_free)

/* Gives the tests the names that they are stored under: redacted, and cut if too long. Call it before any match. */
void pt_listing_redact_names(PtListing *listing, PtRedactor *redactor);

size_t pt_listing_count(const PtListing *listing);
const PtListedTest *pt_listing_test(const PtListing *listing, size_t index);

typedef enum {
    PT_MATCH_NONE,
    PT_MATCH_SAME, /* the listed test itself; its PT_MATCH_PART tests are then already counted in it */
    PT_MATCH_PART, /* one of several that the listed test runs: a subtest, a class's method, a file's test */
} PtMatch;

/* Finds the listed test that runs a reported one, given PtBuildTest's `name` and `file`. Not thread-safe. */
PtMatch pt_listing_match(PtListing *listing, const char *name, const char *file, uint32_t *index);

/* Appends what makes the runner run `chosen`, indexes into the listing, in that order as far as it can.
 * Nothing is written for no tests. See docs/test-runners.md. */
void pt_listing_write(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out);
