/* What the methods share that weigh source rows by how like the target's their features are. */
#pragma once

#include "learn/transfer/transfer.h"

/* Writes a factor per source row. Both sets are on one scale (learn/scaler.h), and `target` may be a sample. */
typedef void (*PtWeigher)(const PtTransferTask *task, const PtDataset *source, const PtDataset *target, float *factors);

/* Fits the learner to the target and the weighed source, less its rows of no weight. `weigh` sees at most
 * `max_target` target rows, which keeps its cost in step with the source alone. */
PtClassifier *pt_fit_weighed(const PtTransferTask *task, PtWeigher weigh, size_t max_target, GError **error);
