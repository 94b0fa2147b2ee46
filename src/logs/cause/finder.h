/* Finds the causes of a failure in a stream of lines, in bounded memory. Feeding is little more than a copy: the
 * model works in pt_cause_finder_finish, which a passing run never needs. */
#pragma once

#include "logs/cause/cause.h"
#include "logs/cause/lessons.h"
#include "logs/cause/model.h"
#include "logs/memory/memory.h"

#define PT_DEFAULT_CAUSES 3

/* All are borrowed for the finder's life. */
typedef struct {
    const PtCauseModel *model;
    const PtMemory *memory;   /* of other runs than this one; NULL with no history */
    const char *const *muted; /* NULL-terminated PCRE2 patterns of lines that are never a cause, or NULL */
    bool failed;              /* the job is known to have failed; else the log must show it */
} PtCauseOptions;

typedef struct PtCauseFinder PtCauseFinder;

/* Fails only on a bad pattern in `muted`. */
PtCauseFinder *pt_cause_finder_new(const PtCauseOptions *options, GError **error);
void pt_cause_finder_free(PtCauseFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCauseFinder, pt_cause_finder_free)

/* A PtLineSink: give it every line of the redacted log in order, blank ones and the runner's too. */
void pt_cause_finder_feed(const PtLine *lines, size_t count, void *finder);

/* Returns at most `limit` causes, owned by the caller. Call it once, after the last line. `lessons` may be NULL. */
PtCauses *pt_cause_finder_finish(PtCauseFinder *finder, const PtCauseLessons *lessons, size_t limit);
