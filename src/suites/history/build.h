/* One build's test results and changed files, in memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Stored as these numbers. Where two legs of a build disagree, the higher one stands. */
typedef enum {
    PT_RAN_SKIPPED,
    PT_RAN_PASSED,
    PT_RAN_FLAKY, /* failed, then passed on a retry */
    PT_RAN_FAILED,
} PtRan;

typedef struct {
    const char *name;
    const char *file; /* NULL if unknown */
    float seconds;    /* NAN if unknown */
    PtRan outcome;
    uint16_t attempts;   /* 0 if unknown */
    const char *message; /* why it failed, redacted and short; NULL if unknown */
} PtBuildTest;

/* Set the fields freely. Strings are borrowed, or kept by pt_build_keep; those that are unknown are NULL. */
typedef struct {
    const char *id;
    const char *lineage; /* whose memory it teaches: "" for the default branch, else its branch */
    const char *branch, *commit;
    const char *job, *run; /* the job with its matrix leg, and the CI system's id of its run */
    int attempt;           /* from 1; 0 in a build of a history table or an archive */
    int64_t started_at;    /* microseconds since 1970, or 0 */
    int64_t changed_lines; /* added and deleted, or 0 */
    GPtrArray *changes;    /* paths from the top of the repository; empty if unknown */
    GArray *tests;         /* of PtBuildTest */
    GStringChunk *strings;
} PtBuild;

PtBuild *pt_build_new(void);
void pt_build_free(PtBuild *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBuild, pt_build_free)

/* Lends a copy that lasts as long as the build; NULL for NULL or "". */
const char *pt_build_keep(PtBuild *build, const char *text);

/* These two copy their strings. A name may be added twice: the worse outcome counts. */
void pt_build_add_test(PtBuild *build, PtBuildTest test);
void pt_build_add_change(PtBuild *build, const char *path);

static inline PtBuildTest *pt_build_test(const PtBuild *build, size_t index)
{
    return &g_array_index(build->tests, PtBuildTest, index);
}

/* Whether it was imported outside CI, where the files may differ from the commit. */
static inline bool pt_build_is_at_desk(const PtBuild *build)
{
    return build->attempt && !build->run;
}
