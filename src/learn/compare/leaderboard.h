/* A comparison's entries, for people and for programs. */
#pragma once

#include "base/page/page.h"
#include "learn/compare/comparison.h"

/* With `brief`, only each candidate's best trial is listed. */
void pt_leaderboard_write(const PtComparison *comparison, const GPtrArray *entries, bool brief, PtOutput *output);

/* The winner, how it was found, and the options of `model train` that fit it. */
void pt_leaderboard_write_summary(const PtComparison *comparison, const GPtrArray *entries, const char *split,
                                  PtOutput *output);

PtPage *pt_leaderboard_page(const PtComparison *comparison, const GPtrArray *entries, const char *split);
