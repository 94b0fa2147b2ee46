/* Makes the plan for the change at hand, for the commands that order tests or forecast them. */
#pragma once

#include "app/team/needs.h"
#include "cli/ranking.h"
#include "store/store.h"
#include "suites/order/plan.h"

/* Entries for a command's option list. pt_call_changed_files reads them. */
#define PT_CHANGED_FILE_OPTIONS                                                                                        \
    {.name = "base", .kind = PT_OPTION_TEXT, .value_name = "BRANCH", .help = "Count changed files from this branch"},  \
    {                                                                                                                  \
        .name = "changed", .kind = PT_OPTION_LIST, .value_name = "PATH",                                               \
        .help = "A changed file, in place of those that git names"                                                     \
    }

#define PT_PLANNING_OPTIONS                                                                                            \
    {.name = "tests",                                                                                                  \
     .kind = PT_OPTION_FILE,                                                                                           \
     .value_name = "FILE",                                                                                             \
     .help = "The tests that exist now: the runner's listing or one name to a line; - for standard input"},            \
        {.name = "runner",                                                                                             \
         .kind = PT_OPTION_TEXT,                                                                                       \
         .value_name = "NAME",                                                                                         \
         .help = "The test runner",                                                                                    \
         .choices = PT_RUNNER_NAMES},                                                                                  \
        PT_CHANGED_FILE_OPTIONS, PT_RANKER_OPTIONS

#define PT_PLANNING_TAKES (PT_TAKES_FORMAT | PT_TAKES_STORE | PT_TAKES_RUN | PT_TAKES_MODEL | PT_TAKES_TABLE)

/* The paths that --changed or git names. There are none outside a repository. `store` (may be NULL) tells where a push
 * of several commits began. */
GPtrArray *pt_call_changed_files(PtCall *call, PtStore *store, GError **error);

/* A store or a repository that cannot be read costs a warning, and makes a plan that allows no subset. */
PtPlan *pt_call_plan(PtCall *call, PtRanker *ranker, GError **error);

PtNeeds pt_call_needs_of_tests(PtCall *call);
