/* The wrapped command, as a child of the relay. */
#pragma once

#include "app/watch/process_tree.h"
#include "app/watch/signals.h"

typedef struct {
    pid_t pid; /* 0 once it has ended */
    int status;
    bool stopped;
    int asked_to_stop;   /* the job-control signal that it has yet to obey, or 0 */
    PtProcessTree *tree; /* NULL unless it may be cancelled */
} PtChild;

/* Starts `command` with `outputs` as its standard output and error; -1 leaves ours. */
bool pt_child_start(PtChild *child, const char *const *command, const int outputs[2], const PtSignals *signals);

/* Becomes `command`, or exits with 126 or 127 as a shell does. */
_Noreturn void pt_child_exec(const char *const *command);

/* Passes a signal on, unless the command got it too. */
void pt_child_forward(PtChild *child, const PtCaughtSignal *received);

/* Passes on what waitpid() said of the command. */
void pt_child_note_status(PtChild *child, int status);

/* Stops this process if job control has stopped the command, so that the shell sees it. */
void pt_child_mirror_stop(PtChild *child);
