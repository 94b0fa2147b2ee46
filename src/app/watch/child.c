#include "app/watch/child.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127
};

void pt_child_exec(const char *const *command)
{
    execvp(command[0], (char *const *)command);
    int cause = errno;
    g_autofree char *name = pt_text_safe(command[0], -1, 0);
    dprintf(STDERR_FILENO, "portent: %s: %s\n", name, cause == ENOENT ? "command not found" : g_strerror(cause));
    _exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

bool pt_child_start(PtChild *child, const char *const *command, const int outputs[2], const PtSignals *signals)
{
    pid_t relay = getpid();
    child->pid = fork();
    if (child->pid != 0)
        return child->pid > 0;

    /* SIGKILL is the one signal that the relay cannot forward. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != relay)
        raise(SIGKILL);
    if (outputs[0] >= 0)
        dup2(outputs[0], STDOUT_FILENO);
    if (outputs[1] >= 0)
        dup2(outputs[1], STDERR_FILENO);
    pt_signals_restore(signals);
    pt_child_exec(command);
}

void pt_child_forward(PtChild *child, const PtCaughtSignal *received)
{
    int number = received->number;
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU)
        child->asked_to_stop = number;
    if (number == SIGCONT)
        child->asked_to_stop = 0;

    if (child->pid <= 0 || received->sender == child->pid)
        return;
    if (!received->to_group)
        kill(child->pid, number);
    else if (getpgid(child->pid) != getpgrp())
        kill(-child->pid, number); /* it leads a group of its own, as timeout(1) does */
}

void pt_child_note_status(PtChild *child, int status)
{
    child->stopped = WIFSTOPPED(status);
    if (WIFEXITED(status) || WIFSIGNALED(status)) {
        child->pid = 0;
        child->status = status;
    }
}

void pt_child_mirror_stop(PtChild *child)
{
    /* Whoever stops the command alone will continue it alone, and must not find us stopped. */
    if (!child->asked_to_stop || (child->pid > 0 && !child->stopped))
        return;
    int number = child->asked_to_stop;
    child->asked_to_stop = 0;
    pt_signal_raise(number);
}
