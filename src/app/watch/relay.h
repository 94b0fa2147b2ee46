/* The relay: passes a job's output on and hands a copy to the analyser process. It owns the
 * command, its signals and its output, and parses nothing.
 *
 * It takes over the calling process, which must have one thread, and should end soon after. */
#pragma once

#include "app/watch/link.h"
#include "base/error.h"

typedef struct {
    const char *const *command; /* ended by NULL; empty to read `follow`, else standard input */
    const char *follow;
    pid_t until_pid;     /* following ends with this process; or 0 */
    double idle_seconds; /* following ends after this long without new text; or 0 */
    bool may_cancel;
    PtAnalyserMain analyse;
    void *analyse_data;
} PtRelayOptions;

/* Returns when the job has ended and its run is saved, with the wait status that this process
 * should end with. A command always runs, even if nothing else can be set up. */
int pt_relay_run(const PtRelayOptions *options);
