/* Records one step of a run: a wrapped command, or a whole imported log.
 *
 * Steps with the same project, job, run and attempt form one run, which fails if any of them does.
 * Lines given to the recorder count from 1 within the step. One thread uses a recorder at a time.
 */
#pragma once

#include "base/context.h"
#include "logs/memory/summary.h"
#include "logs/runs/clock.h"
#include "logs/runs/recurrence.h"
#include "logs/runs/retention.h"

#define PT_DEFAULT_MAX_LOG_BYTES ((int64_t)256 << 20)

typedef struct {
    const char *run_id;           /* NULL makes one from the context */
    int64_t started_at;           /* 0 is now */
    int64_t max_log_bytes;        /* past this only head and tail are stored; 0 is the default */
    const char *command;          /* redacted; may be NULL */
    const PtRetention *retention; /* NULL is the default */
    bool imported;                /* the step is the whole run, and the caller learns and prunes after the last one */
    bool provisional; /* the step is the whole run, but may have holes: it teaches nothing, and an import replaces it */
} PtRecorderOptions;

typedef struct {
    PtOutcome outcome;
    bool stopped;             /* Portent cancelled it */
    int64_t ended_at;         /* 0 is now or, in an import, not known */
    const PtSummary *summary; /* of this step alone; NULL makes the run teach nothing */
    int64_t alert_line;
    int64_t alert_at; /* 0 for no alert */
    const PtVerdictPoint *curve;
    size_t curve_length;
    const GArray *clock;      /* PtClockMark; may be NULL */
    const PtRunCause *causes; /* of a failure, best first */
    size_t cause_count;
} PtStepResult;

typedef struct PtRecorder PtRecorder;

/* Stores the step as started, with no outcome. `store` must outlive the recorder. */
PtRecorder *pt_recorder_new(PtStore *store, const PtRunContext *context, const PtRecorderOptions *options,
                            GError **error);

/* The run as it stood before this step: its id, and the lines and alert of earlier steps. */
const PtRun *pt_recorder_run(const PtRecorder *recorder);

/* The earlier steps' summaries, joined, or NULL. */
const PtSummary *pt_recorder_earlier_summary(const PtRecorder *recorder);

/* Takes redacted bytes, cut anywhere. Costs a copy: another thread compresses and stores them.
 * After a failure it drops what it is given, and pt_recorder_finish reports why. */
void pt_recorder_write(PtRecorder *recorder, const void *bytes, size_t size);

/* Sends what is buffered to the store. Call it every few seconds, so that a killed job keeps its log. */
void pt_recorder_flush(PtRecorder *recorder);

/* Stores the log so far, the alert and the curve of a step that goes on, with the lines behind the alert as its causes.
 */
bool pt_recorder_note_alert(PtRecorder *recorder, const PtStepResult *so_far, GError **error);

/* The same but for the log, for a step that is recorded elsewhere. */
bool pt_run_note_alert(PtStore *store, PtRun *run, int step, const PtStepResult *so_far, GError **error);

/* Stores the rest and the result, teaches the job's memory and applies retention. */
bool pt_recorder_finish(PtRecorder *recorder, const PtStepResult *result, GError **error);

/* In place of finishing: removes the whole run. */
bool pt_recorder_discard(PtRecorder *recorder, GError **error);

/* A step that was not finished stays without an outcome, and its run teaches nothing. */
void pt_recorder_free(PtRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRecorder, pt_recorder_free)
