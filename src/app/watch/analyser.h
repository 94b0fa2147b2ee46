/* The analyser process: drives a watcher from the relay's frames, and acts on its events. */
#pragma once

#include "app/team/team.h"
#include "app/verdict/delivery.h"
#include "app/watch/watcher.h"

typedef struct {
    const char *store_path;
    const PtTeamOptions *team; /* whose mirror `store_path` is; or NULL */
    const PtRunContext *context;
    const char *const *models;  /* ended by NULL */
    const char *const *command; /* the same; empty for a stream */
    const char *follow;         /* or NULL */
    PtRecorderOptions recording;
    double false_alarms;
    PtOutcome outcome; /* if known, it overrules the command's exit status */
    int events;        /* a descriptor for JSON lines, or -1 */
    const char *on_alert;
    PtDeliveryPlan delivery;
    int64_t legs;
    bool cancel;
    bool shadow;
} PtAnalyserOptions;

/* A PtAnalyserMain; `data` points to PtAnalyserOptions. */
void pt_analyser_main(int frames, int replies, void *data);

/* Opens the file for `events`, to append, without ever waiting; "-" is standard output. Returns -1 on failure. */
int pt_analyser_open_events(const char *path, GError **error);
