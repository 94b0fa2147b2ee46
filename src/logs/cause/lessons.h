/* What developers' marks teach the ranking of causes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    PT_VOTE_WRONG = -1,
    PT_VOTE_WITHDRAWN = 0,
    PT_VOTE_RIGHT = 1,
} PtVote;

typedef struct {
    int64_t line;
    PtVote vote;
    uint64_t signature; /* of the line */
    uint64_t rival;     /* of the line that was ranked first in that run, or 0 */
    const char *text;   /* redacted, valid UTF-8 */
    int64_t marked_at;
} PtCauseMark;

/* Once filled, it serves any number of threads. */
typedef struct PtCauseLessons PtCauseLessons;

PtCauseLessons *pt_cause_lessons_new(void);
void pt_cause_lessons_free(PtCauseLessons *lessons);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtCauseLessons, pt_cause_lessons_free)

/* Give the marks newest first. `own`: it was made on the very log that will be ranked, and so is final. */
void pt_cause_lessons_add(PtCauseLessons *lessons, const PtCauseMark *mark, bool own);
