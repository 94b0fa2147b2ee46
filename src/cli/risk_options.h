/* Options that `risk` and `risk replay` share. */
#pragma once

#include "changes/risk/own.h"
#include "cli/mining.h"

#define PT_WAIT_OPTION                                                                                                 \
    {                                                                                                                  \
        .name = "wait-days", .kind = PT_OPTION_INTEGER, .value_name = "N",                                             \
        .help = "Days before a commit that no fix blames counts as clean", .fallback = G_STRINGIFY(PT_RISK_WAIT_DAYS), \
        .setting = true                                                                                                \
    }

/* Entries for a command's option list. The command also takes PT_TAKES_SEED and PT_TAKES_THREADS. */
#define PT_RISK_OPTIONS                                                                                                \
    PT_WAIT_OPTION,                                                                                                    \
        {.name = "learner",                                                                                            \
         .kind = PT_OPTION_TEXT,                                                                                       \
         .value_name = "NAME",                                                                                         \
         .help = "What learns from the history",                                                                       \
         .fallback = "auto",                                                                                           \
         .choices = PT_RISK_LEARNER_NAMES},                                                                            \
    {                                                                                                                  \
        .name = "resample", .kind = PT_OPTION_TEXT, .value_name = "NAME",                                              \
        .help = "How auto balances the classes, such as smote or sso-smote-sso", .fallback = "none"                    \
    }

bool pt_call_risk_recipe(const PtCall *call, PtRiskRecipe *recipe, GError **error);
