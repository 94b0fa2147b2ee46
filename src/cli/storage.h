/* Options and look-ups that the commands on stored runs share. */
#pragma once

#include "app/team/needs.h"
#include "cli/command.h"
#include "logs/runs/recorder.h"

/* In place of PT_TAKES_STORE, for a command on the server's own store, which PORTENT_SERVER must not redirect. */
#define PT_SERVER_STORE_OPTION                                                                                         \
    PT_SETTING("store", PT_OPTION_FILE, "PATH", "The server's store: a file, or postgresql://…", NULL)

/* Entries for a command's option list. pt_call_retention reads them. */
#define PT_RETENTION_OPTIONS                                                                                           \
    PT_SETTING("keep-runs", PT_OPTION_INTEGER, "N", "Runs to keep of each job; 0 for all", "5000"),                    \
        PT_SETTING("keep-days", PT_OPTION_INTEGER, "N", "Days to keep a stored run; 0 for ever", "365"),               \
        PT_SETTING("keep-size", PT_OPTION_TEXT, "SIZE", "Room for a project's runs; 0 for any", "512MB")

/* The same for a command that records runs. pt_call_recording reads them. */
#define PT_RECORDING_OPTIONS                                                                                           \
    PT_SETTING("max-log-size", PT_OPTION_TEXT, "SIZE", "Store only the head and tail of a longer log", "256MB"),       \
        PT_RETENTION_OPTIONS

/* After a failure `retention` is still usable: a size that cannot be read sets no bound. */
bool pt_call_retention(const PtCall *call, PtRetention *retention, GError **error);

/* Lifts the default bounds, which are sized for one repository's file and would cost a fleet its history. */
void pt_call_keep_given_bounds(const PtCall *call, PtRetention *retention);

/* Fills `retention`, and points `options` at it. Both are usable after a failure too. */
bool pt_call_recording(const PtCall *call, PtRecorderOptions *options, PtRetention *retention, GError **error);

/* The run that `run` names (an id, the start of one, or the CI system's name) or, for NULL, the latest. --job narrows
 * the search. With a server it is pulled first, with what `more` names. */
PtRun *pt_call_find_run(PtCall *call, PtStore *store, const char *run, PtNeed more, GError **error);

/* The same for a command with PT_TAKES_RUN. Within a CI job NULL means that job's own run, never one that merely came
 * last. */
PtRun *pt_call_find_own_run(PtCall *call, PtStore *store, const char *run, PtNeed more, GError **error);
