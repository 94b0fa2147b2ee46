/* The processes below this one, read from /proc.
 *
 * The command shares our process group, as it would share its caller's, so a signal to the group
 * cannot single it out. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct PtProcessTree PtProcessTree;

/* The tree of all processes started from now on, orphans included: this process adopts them. */
PtProcessTree *pt_process_tree_new(void);
void pt_process_tree_free(PtProcessTree *tree);

/* Sends `signal_number` (0 only counts) to each living process, and returns how many took it. */
guint pt_process_tree_signal(const PtProcessTree *tree, int signal_number);

/* Forks a process that keeps no descriptor of ours, so that it may outlive the job without holding its output open.
 * Both get their end of a packet socket in `socket`. Returns as fork() does. */
pid_t pt_process_fork_aside(int *socket);

/* Whether `pid` exists and is no zombie. */
bool pt_process_is_running(pid_t pid);

/* Whether the program that `pid` runs is called `name`. */
bool pt_process_is_named(pid_t pid, const char *name);

/* Renames this process, arguments included, so that a `pkill portent` passes it by. */
void pt_process_rename(const char *name);
