/* Whose problem a failure is. docs/verdict.md gives the rules in their order. */
#pragma once

#include "app/verdict/verdict.h"

/* Sets the verdict's `blame` and `reason` from its other fields. */
void pt_verdict_assign_blame(PtVerdict *verdict);

/* For programs, such as "flake". */
const char *pt_blame_name(PtBlame blame);
/* For people, such as "a known flake". */
const char *pt_blame_words(PtBlame blame);
