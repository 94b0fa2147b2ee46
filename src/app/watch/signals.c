/* The command shares our process group, so a signal to the group (Ctrl-C, or a CI runner's kill)
 * has reached it already, and forwarding would double it: many tools take a second interrupt as
 * "skip the clean-up". Nothing in a signal says how it was addressed. So a witness, an idle member
 * of the group with its signals blocked, is asked whether it got the same one. */
#include "app/watch/signals.h"

#include "app/watch/descriptors.h"
#include "app/watch/process_tree.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WITNESS_PATIENCE_MS = 1000
};

bool pt_signals_open(PtSignals *signals)
{
    /* Faults of our own are delivered whatever the mask says. */
    sigset_t all;
    sigfillset(&all);
    *signals = (PtSignals){.fd = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK), .witness = -1};
    if (signals->fd < 0)
        return false;

    /* Where SIGCHLD is ignored, the kernel discards exit statuses. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->inherited_child_action);
    sigprocmask(SIG_BLOCK, &all, &signals->inherited_mask);
    return true;
}

static void dismiss_witness(PtSignals *signals)
{
    pt_descriptor_close(&signals->witness);
    if (signals->witness_pid > 0 && waitpid(signals->witness_pid, NULL, WNOHANG) == 0) {
        kill(signals->witness_pid, SIGKILL);
        waitpid(signals->witness_pid, NULL, 0);
    }
    signals->witness_pid = 0;
}

void pt_signals_close(PtSignals *signals)
{
    dismiss_witness(signals);
    pt_descriptor_close(&signals->fd);
}

_Noreturn static void be_witness(int relay)
{
    pt_process_rename("signal-witness");
    pt_descriptors_close_except(&relay, 1);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);

    for (int number = 0; read(relay, &number, sizeof number) == sizeof number;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool seen = sigtimedwait(&asked, NULL, &(struct timespec){0}) == number;
        send(relay, &seen, sizeof seen, MSG_NOSIGNAL);
    }
    _exit(0);
}

void pt_signals_start_witness(PtSignals *signals)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    signals->witness_pid = fork();
    if (signals->witness_pid == 0) {
        close(ends[0]);
        be_witness(ends[1]);
    }
    close(ends[1]);
    signals->witness = ends[0];
}

void pt_signals_restore(const PtSignals *signals)
{
    sigaction(SIGCHLD, &signals->inherited_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->inherited_mask, NULL);
}

static bool went_to_group(PtSignals *signals, const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    bool seen = false;
    struct pollfd answer = {.fd = signals->witness, .events = POLLIN};
    if (send(signals->witness, &number, sizeof number, MSG_NOSIGNAL) > 0 && poll(&answer, 1, WITNESS_PATIENCE_MS) > 0 &&
        read(signals->witness, &seen, sizeof seen) > 0)
        return seen;

    dismiss_witness(signals);
    return info->ssi_code == SI_KERNEL; /* the terminal's always do */
}

bool pt_signals_next(PtSignals *signals, PtCaughtSignal *received)
{
    struct signalfd_siginfo info;
    if (read(signals->fd, &info, sizeof info) != sizeof info)
        return false;
    struct sigaction action = {.sa_handler = SIG_DFL};
    sigaction((int)info.ssi_signo, NULL, &action);
    *received = (PtCaughtSignal){
        .ignored = action.sa_handler == SIG_IGN,
        .number = (int)info.ssi_signo,
        .sender = (pid_t)info.ssi_pid,
        .to_group = info.ssi_signo != SIGCHLD && went_to_group(signals, &info),
    };
    return true;
}

void pt_signal_raise(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    prctl(PR_SET_DUMPABLE, 0); /* our core would overwrite the command's */
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
    prctl(PR_SET_DUMPABLE, 1);
}
