/* Picks the origin of a fix among its candidates, with boosted trees that learned from "Fixes:" trailers. */
#pragma once

#include "changes/mine/mine.h"
#include "changes/origins/candidates.h"

/* The last origins model among `paths` (NULL-terminated, or NULL), else the built-in one. */
PtOriginRanker *pt_origin_ranker_load(const char *const *paths, GError **error);
/* One that picks nothing, and learns from the trailers of what is mined with it. */
PtOriginRanker *pt_origin_ranker_new_pupil(void);
void pt_origin_ranker_free(PtOriginRanker *ranker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtOriginRanker, pt_origin_ranker_free)

uint64_t pt_origin_ranker_digest(const PtOriginRanker *ranker);

/* Appends the likely origins to `links`, best first. Only a pupil reads the named ones, which start at `first_named`.
 */
void pt_origin_ranker_choose(PtOriginRanker *ranker, PtCandidates *candidates, GArray *links, guint first_named);

/* Fits what a pupil has seen, and saves the model. */
bool pt_origin_ranker_train(const PtOriginRanker *pupil, const char *path, uint64_t seed, size_t *fixes,
                            GError **error);
