/* What may come next on a command line, read from the command table for the scripts in packaging/completion. */
#pragma once

#include <stdio.h>

/* `words` follow "portent" and end with NULL; the last is the one being typed. The first line of the answer is "files",
 * "folders", "command N" (word N, from 1, starts another program's command line) or "words". After "words", each line
 * is one that fits, perhaps with a tab and its meaning. */
void pt_completion_answer(FILE *out, const char *const *words);
