/* Options and loading that the commands on test order share. */
#pragma once

#include "cli/command.h"
#include "suites/order/ranker.h"

/* Entries for a command's option list. The command also takes PT_TAKES_MODEL, PT_TAKES_STORE and PT_TAKES_TABLE. */
#define PT_RANKER_OPTIONS                                                                                              \
    {.name = "source",                                                                                                 \
     .kind = PT_OPTION_LIST,                                                                                           \
     .value_name = "HISTORY",                                                                                          \
     .help = "Also learn from this history table, or from project:NAME in the store"},                                 \
    {                                                                                                                  \
        .name = "method", .kind = PT_OPTION_TEXT, .value_name = "NAME", .help = "The model to order by",               \
        .fallback = "auto", .choices = "auto|heuristic|built-in|local|transferred"                                     \
    }

PtRanker *pt_call_ranker(PtCall *call, GError **error);
