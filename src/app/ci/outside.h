/* Watches a running job from outside, through its CI service. */
#pragma once

#include "app/ci/history.h"
#include "app/watch/analyser.h"

typedef struct {
    const char *address;
    PtCiNaming naming;
    double poll_seconds;
    PtAnalyserOptions analyser;                 /* its context and command are not used */
    void (*say)(const char *lines, void *data); /* whole lines, safe for a terminal */
    void (*warn)(const char *message, void *data);
    void *data;
} PtOutsideOptions;

/* Returns when the job has ended and is stored. It forks, so the process must have one thread. */
bool pt_watch_from_outside(const PtOutsideOptions *options, PtOutcome *outcome, GError **error);
