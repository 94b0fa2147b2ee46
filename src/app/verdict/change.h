/* What the checkout knows of a run's change. A runner may have no git, or a shallow clone: then it knows less. */
#pragma once

#include "app/verdict/verdict.h"

void pt_verdict_change_find(PtVerdictChange *change, const PtRun *run, const PtVerdictOptions *options);
void pt_verdict_change_clear(PtVerdictChange *change);

/* The path from the repository's top of a file as the log spells it, or NULL if the checkout has no such file. */
char *pt_verdict_locate(const PtVerdictChange *change, const char *logged_path);
