/* Which commits induced a defect, and when that became known. */
#pragma once

#include "changes/mine/mined.h"

/* Lends the links that hold if `fix` is a fix: those that its author named or, with none or when `blind`, the inferred
 * ones. An inferred link is kept only where it is likely enough. */
const PtLink *pt_fix_links(const PtMined *mined, uint32_t fix, bool blind, uint32_t *count);

/* Per commit, the first fix that blames it, or PT_NO_INDEX; the defect was known at that fix's committed_at. A fix is
 * a commit whose fix_probability reaches `threshold`. Owned by the caller. */
uint32_t *pt_first_fixes(const PtMined *mined, double threshold);
