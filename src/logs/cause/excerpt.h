/* The part of a log that may hold its cause: all of a short log; of a long one its tail and the pages around its most
 * suspicious lines. */
#pragma once

#include "logs/line/line.h"

#include <glib.h>

typedef struct PtExcerpt PtExcerpt;

/* How suspicious a line with an error word or mark is; only asked once the log has outgrown the excerpt. */
typedef float (*PtSuspicionFunc)(const PtLine *line, void *context);

PtExcerpt *pt_excerpt_new(PtSuspicionFunc suspicion, void *context);
void pt_excerpt_free(PtExcerpt *excerpt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtExcerpt, pt_excerpt_free)

void pt_excerpt_add(PtExcerpt *excerpt, const PtLine *lines, size_t count);

/* The kept lines in order, as PtLine values without `raw`, `offset` or `time_us`. The excerpt owns their text. */
GArray *pt_excerpt_lines(const PtExcerpt *excerpt);
