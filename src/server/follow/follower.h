/* One followed job. It is `portent watch URL` in a process of its own, so that a huge log or a service that hangs
 * cannot harm the server, and so that it can be ended at any moment. It does not outlive the thread that started it. */
#pragma once

#include "server/live/progress.h"
#include "store/work.h"

enum {
    PT_FOLLOWER_PIPES = 2 /* its events, and its messages */
};

typedef struct {
    PtServer *server;
    PtWork *work; /* its key is the job's address, and its detail the default branch or NULL */
    GPid pid;
    int pipes[PT_FOLLOWER_PIPES]; /* -1 at their end */
    GString *unread[PT_FOLLOWER_PIPES];
    bool announced, stored;
} PtFollower;

/* Takes `work` if it succeeds. */
PtFollower *pt_follower_start(PtServer *server, PtWork *work, GError **error);

/* Reads a pipe that is ready, and publishes the run's events. */
void pt_follower_read(PtFollower *follower, int pipe, PtStore *store, PtLiveProgress *progress);
bool pt_follower_has_ended(const PtFollower *follower);

/* What it has read stays in the store, and teaches nothing. */
void pt_follower_interrupt(const PtFollower *follower);
void pt_follower_free(PtFollower *follower);
