/* Outcomes as reports word them, and how several results of one test become one. */
#pragma once

#include "base/slice.h"
#include "suites/history/build.h"

/* Reads the word that a report or a table has for an outcome, in any letter case. */
bool pt_ran_parse(PtSlice word, PtRan *outcome);

/* Adds a later result of the same test. A pass that is a `retry` of a failure makes the test flaky; otherwise the
 * worse outcome stands. Durations are averaged over attempts and added up over cases that share a name. */
void pt_build_test_combine(PtBuildTest *test, const PtBuildTest *later, bool retry);
