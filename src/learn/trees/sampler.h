/* Finds a node's split from its own rows, in a sample of the columns, at a cost that shrinks with the node. It suits
 * deep trees: forests and the single tree. */
#pragma once

#include "learn/random.h"
#include "learn/trees/rows.h"

typedef struct PtSampler PtSampler;

/* `directions` is per column, or NULL if no value is bounded. */
PtSampler *pt_sampler_new(const PtRows *rows, const int8_t *directions);
void pt_sampler_free(PtSampler *sampler);

/* Tries `wanted` of the columns, and more while none of them gives a split. Skips those that are not `usable`. */
PtSplit pt_sampler_search(PtSampler *sampler, const bool *usable, uint32_t wanted, PtSpan span, const PtSplitRule *rule,
                          PtRandom *random);

/* Makes the next searches independent of earlier ones. */
void pt_sampler_reset(PtSampler *sampler);
