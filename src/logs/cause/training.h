/* Trains the cause model. */
#pragma once

#include "logs/cause/corpus.h"
#include "logs/cause/model_parts.h"

/* `logs` holds PtLabelledLog pointers of at least two projects. `threads` (0 for all) never changes the result. */
PtCauseModel *pt_cause_model_fit(const GPtrArray *logs, uint64_t seed, unsigned threads, GError **error);
