/* The user's --on-alert command. It runs beside the job, and may outlive it. */
#pragma once

#include "app/watch/watcher.h"

typedef struct PtHook PtHook;

/* Runs `command` with sh. The alert reaches it only as PORTENT_ALERT_* variables and as JSON on its input. */
PtHook *pt_hook_start(const char *command, const PtWatchEvent *alert, GError **error);

/* If the command ends within `wait_ms`, appends safe lines with its output and any failure, and returns true. */
bool pt_hook_collect(PtHook *hook, int wait_ms, PtRedactor *redactor, GString *out);

/* Leaves the command running. */
void pt_hook_free(PtHook *hook);
