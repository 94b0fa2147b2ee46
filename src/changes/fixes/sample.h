/* A sample of commits for a team to label. */
#pragma once

#include "changes/mine/mined.h"

/* Returns the indexes (uint32_t) of at most `size` commits, oldest first: as many from each fifth of the range of
 * fix_probability as it has, spread evenly over the history. */
GArray *pt_fix_sample_draw(const PtMined *mined, size_t size, uint64_t seed);

/* Runs the shell command with `message` on its standard input, and reads yes, no or a probability from the first word
 * of its output. */
bool pt_fix_draft(const char *command, const char *message, double *probability, GError **error);
