/* Counts what changed between two versions of a file. */
#pragma once

#include "changes/mine/drafts.h"

/* Call once per parent, in order. */
void pt_compare_versions(PtDraft *draft, PtDraftFile *file, const PtLines *before, const PtLines *after,
                         const PtAttributes *attributes);
