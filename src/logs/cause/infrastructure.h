/* Faults of the network, a registry or the machine, which no change to the code caused and a rerun may cure. */
#pragma once

#include "logs/cause/cause.h"
#include "logs/runs/run.h"

typedef struct {
    const char *fault; /* static, such as "the disk is full"; NULL if there is none */
    uint64_t line;
    char *text;
} PtInfrastructureFault;

/* Looks in the run's first cause, and in the CI system's own report of the failure from about the line `from` on. Free
 * `fault->text`. */
bool pt_infrastructure_find(PtStore *store, const PtRun *run, const PtCauses *causes, int64_t from,
                            PtInfrastructureFault *fault, GError **error);
