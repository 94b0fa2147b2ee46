/* Carries ::add-mask:: values from one step of a GitHub Actions job to the next.
 *
 * They wait in a private file in $RUNNER_TEMP, which the runner empties after the job and where it keeps the steps'
 * own scripts, secrets and all. They never go into the store. */
#pragma once

#include "base/redact.h"

typedef struct PtMasks PtMasks;

/* Teaches `redactor` the earlier steps' values, and notes those that it learns until this is freed. Returns NULL
 * where there is no such folder. */
PtMasks *pt_masks_open(PtRedactor *redactor);
void pt_masks_free(PtMasks *masks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtMasks, pt_masks_free)
