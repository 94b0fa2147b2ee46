/* Joins drafts to the history before them, one at a time. */
#pragma once

#include "changes/mine/drafts.h"
#include "changes/mine/mine.h"

typedef struct PtBuilder PtBuilder;

PtBuilder *pt_builder_new(PtMined *mined, PtOriginRanker *ranker);
void pt_builder_free(PtBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBuilder, pt_builder_free)

/* Appends the commit, and takes its message. */
void pt_builder_add(PtBuilder *builder, PtDraft *draft, const uint32_t *parents, uint32_t n_parents);

/* Completes the draft's records as those of a child of the last commit, and adds nothing but names. */
void pt_builder_describe(PtBuilder *builder, PtDraft *draft);
