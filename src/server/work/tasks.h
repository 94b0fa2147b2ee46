/* The kinds of background work. Any server may do any piece, and a piece that is cut short is done again. */
#pragma once

#include "server/server.h"
#include "store/work.h"

#define PT_WORK_SWEEP "sweep"       /* of the whole store */
#define PT_WORK_UPKEEP "upkeep"     /* of a project */
#define PT_WORK_DIGESTS "digests"   /* of a project */
#define PT_WORK_DISPATCH "dispatch" /* of the run that is its key */
#define PT_WORK_TRAIN "train"       /* of the job that is its key */
#define PT_WORK_DEFECTS "defects"   /* of a project */

#define PT_UPKEEP_PERIOD G_TIME_SPAN_HOUR

typedef struct {
    PtServer *server;
    PtStore *store; /* confined to the work's project */
    const PtWork *work;
    const int *stopping; /* atomic; long work gives up once it is set */
} PtServerTask;

/* Closes runs whose runner vanished, and queues each project's upkeep and the verdicts that were missed. */
bool pt_task_sweep(const PtServerTask *task, GError **error);

/* Prunes, brings memories up to date, and queues training. */
bool pt_task_upkeep(const PtServerTask *task, GError **error);

bool pt_task_refresh_digests(const PtServerTask *task, GError **error);
bool pt_task_dispatch(const PtServerTask *task, GError **error);
bool pt_task_train(const PtServerTask *task, GError **error);
bool pt_task_train_defects(const PtServerTask *task, GError **error);

/* Queues the verdict of the run that a live event names, if the event is an alert or an end. `data` is its JSON. */
bool pt_dispatch_follow_event(PtServer *server, PtStore *store, const char *project, const char *name, const char *data,
                              GError **error);

/* Queues the project's recent verdicts that are not yet sent, as when a server died just after it stored one. */
bool pt_dispatch_catch_up(PtServer *server, PtStore *store, const char *project, GError **error);

/* Queues the job's training if it has enough new runs. */
bool pt_train_consider(PtStore *store, const char *project, const char *job, GError **error);
