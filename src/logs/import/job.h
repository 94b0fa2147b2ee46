/* One job during an import. Its runs are analysed one at a time and in order, each against the memory of those
 * before it, because the job's threshold is learned from the probabilities that its passing runs reached. */
#pragma once

#include "logs/cause/finder.h"
#include "logs/live/judge.h"
#include "logs/runs/run.h"

typedef struct PtImportJob PtImportJob;

PtImportJob *pt_import_job_new(PtStore *store, const char *project, const char *name, GError **error);
void pt_import_job_free(PtImportJob *job);

/* Announces the job's next run, before any is analysed, and returns its turn. */
size_t pt_import_job_expect(PtImportJob *job, const char *lineage);

/* Waits until all earlier turns have ended. */
void pt_import_job_await(PtImportJob *job, size_t turn);

/* During a turn: lends the memory that `run` is judged by, until the turn ends. */
const PtMemory *pt_import_job_memory(PtImportJob *job, const PtRun *run, GError **error);

const char *const *pt_import_job_mutes(const PtImportJob *job);
const PtCauseLessons *pt_import_job_lessons(const PtImportJob *job);

/* Every turn must be awaited and ended. `summary` is NULL for a run that was not analysed. */
void pt_import_job_end_turn(PtImportJob *job, const char *lineage, const PtSummary *summary, PtOutcome outcome);

/* After the last run is stored: updates the stored memories. */
bool pt_import_job_save(PtImportJob *job, GError **error);
