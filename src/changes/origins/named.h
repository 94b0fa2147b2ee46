/* The origins that a commit's author named. */
#pragma once

#include "changes/mine/mined.h"

/* Appends a PtLink for each mined commit in a "Fixes:" trailer or a "This reverts commit" line. */
void pt_named_origins(PtMined *mined, const char *message, GArray *links);
