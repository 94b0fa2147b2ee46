/* The signals that the relay receives on the command's behalf. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int fd; /* readable while a signal waits */
    sigset_t inherited_mask;
    struct sigaction inherited_child_action;
    int witness; /* socket to the witness process, or -1 */
    pid_t witness_pid;
} PtSignals;

typedef struct {
    int number;
    pid_t sender;  /* 0 for the kernel or the terminal */
    bool ignored;  /* as under nohup */
    bool to_group; /* our whole process group got it */
} PtCaughtSignal;

/* Blocks signals, to be read with pt_signals_next(). Dispositions stay as inherited. */
bool pt_signals_open(PtSignals *signals);
void pt_signals_close(PtSignals *signals);

/* Starts a process that tells signals sent to our group from those sent to us alone. */
void pt_signals_start_witness(PtSignals *signals);

/* Gives this process back the signal state that it inherited. */
void pt_signals_restore(const PtSignals *signals);

/* Returns false when no signal waits. */
bool pt_signals_next(PtSignals *signals, PtCaughtSignal *received);

/* Takes the default action of a signal, without a core dump. Returns if that action is to stop,
 * once continued, or if this process is the init of its container. */
void pt_signal_raise(int number);
