/* A watcher's events in words for people and as JSON for programs. */
#pragma once

#include "app/watch/watcher.h"
#include "base/output.h"

/* Appends whole lines that are safe for a terminal and a CI log, or nothing if the event deserves no words. */
void pt_watch_event_render(const PtWatchEvent *event, GString *out);

json_t *pt_watch_event_to_json(const PtWatchEvent *event);
