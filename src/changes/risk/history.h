/* A repository's commits as a stream. Merges and the boundary of a shallow clone are not part of it. */
#pragma once

#include "changes/risk/model.h"

/* With labels and times, but nothing described yet. */
PtChangeStream *pt_history_stream_new(const PtPast *past);

/* Gives the changes from `first` up to `end` their features and, with a `model`, their priors. There is room for one
 * more change after the last. */
void pt_history_stream_describe(PtChangeStream *stream, const PtPast *past, const PtRiskModel *model, uint32_t first,
                                uint32_t end, unsigned threads);
