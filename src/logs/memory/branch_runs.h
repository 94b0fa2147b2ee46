/* A job's latest passing runs on branches. They stand in for the default branch where the job has never passed there,
 * as when it runs only on pull requests. */
#pragma once

#include "logs/memory/memory.h"

#define PT_BRANCH_RUNS 16

typedef struct PtBranchRuns PtBranchRuns;

PtBranchRuns *pt_branch_runs_new(void);
void pt_branch_runs_free(PtBranchRuns *others);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtBranchRuns, pt_branch_runs_free)

/* Whether they matter to a job with this memory of its default branch. */
bool pt_branch_runs_needed(const PtMemory *base);

/* Copies a passing run, as the latest. */
void pt_branch_runs_add(PtBranchRuns *others, const char *branch, const PtSummary *run);

/* What a run on `branch` is judged by: `base`, then other branches' runs if they are needed, then its `own` memory. */
PtMemory *pt_branch_runs_combine(const PtBranchRuns *others, const PtMemory *base, const char *branch,
                                 const PtMemory *own);
