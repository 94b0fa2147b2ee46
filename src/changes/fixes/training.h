/* Trains the bugfix model: the general one from public sets, and a team's own on top of it. */
#pragma once

#include "changes/fixes/model.h"
#include "changes/fixes/table.h"

/* Learns from each DATA/commits/SET.csv but those in `without` (NULL-terminated), whose commits are also kept out of
 * the other sets. A set named weak_* has labels that no person gave. `options` gives the seed and the threads. */
PtFixModel *pt_fix_model_fit(const char *data, const char *const *without, const PtFitOptions *options,
                             size_t *n_commits, GError **error);

/* Fits the team's own stage to `commits`, of PtLabelledCommit, in place of any that the model has. */
bool pt_fix_model_adapt(PtFixModel *model, const GArray *commits, const PtFitOptions *options, GError **error);
