/* A CI service's run, as the store and the analysis know it. */
#pragma once

#include "logs/runs/run.h"
#include "providers/ci/ci.h"

/* What the user says of the runs at an address. */
typedef struct {
    const char *project;
    const char *job;            /* NULL leaves the service's names */
    const char *default_branch; /* NULL leaves it to the service, and then to `checkout_branch` */
    const char *checkout_branch;
} PtCiNaming;

/* Completes and redacts the run's context, and follows the job's alias. `store` may be NULL. */
bool pt_remote_run_name(PtCiRun *run, const PtCi *ci, const PtCiNaming *naming, PtRedactor *redactor, PtStore *store,
                        GError **error);

PtOutcome pt_remote_run_outcome(const PtCiRun *run);

/* The named run at an address. */
typedef struct {
    PtCi *ci;
    PtCiRun *run;
    PtRun *stored; /* the store's whole record of it, or NULL */
} PtRemoteRun;

/* `live` asks for a service that offers a running log. `store` may be NULL. */
PtRemoteRun *pt_remote_run_open(const char *address, bool live, const PtCiNaming *naming, PtStore *store,
                                GError **error);
void pt_remote_run_free(PtRemoteRun *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRemoteRun, pt_remote_run_free)
