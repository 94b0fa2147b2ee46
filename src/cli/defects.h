/* What the commands on defect reports share. */
#pragma once

#include "cli/command.h"
#include "defects/tracker.h"
#include "defects/triage.h"

#define PT_MAP_OPTION                                                                                                  \
    {                                                                                                                  \
        .name = "map", .kind = PT_OPTION_LIST, .value_name = "FIELD=COLUMN",                                           \
        .help = "Take a field, such as title, from this column"                                                        \
    }

/* For a command with PT_MAP_OPTION and PT_TAKES_TABLE. */
GPtrArray *pt_call_read_defects(const PtCall *call, const char *path, GError **error);

#define PT_NEW_REPORT_OPTIONS                                                                                          \
    {.name = "title", .kind = PT_OPTION_TEXT, .value_name = "TEXT", .help = "The title of a new report"},              \
    {                                                                                                                  \
        .name = "text", .kind = PT_OPTION_TEXT, .value_name = "TEXT", .help = "Its description"                        \
    }

bool pt_call_has_new_report(const PtCall *call);

/* The stored report `id` or, for NULL, the new one that PT_NEW_REPORT_OPTIONS give. */
PtDefect *pt_call_report_of(PtCall *call, PtStore *store, const char *id, GError **error);

/* Fails if the project has no reports. */
PtTracker *pt_call_open_tracker(PtCall *call, PtStore *store, GError **error);

/* A row for each question. */
void pt_cli_write_backtests(PtOutput *out, PtTriage *const *triage, bool with_baseline);

/* Stores a new index in place of a stale one, if it can: readers manage without, though slowly. */
void pt_call_renew_defects(PtCall *call, PtStore *store);
