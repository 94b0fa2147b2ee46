/* Judges finished runs as `watch` would have: in time order, each job from an empty memory. */
#pragma once

#include "logs/line/scanner.h"
#include "logs/live/judge.h"
#include "logs/runs/outcome.h"

/* An alert is early if at least this many lines follow it. */
#define PT_EARLY_LINES 10

/* Portent, and the simple rules that it is measured against. */
typedef enum {
    PT_ALERTER_PORTENT,
    PT_ALERTER_NEW_ERROR, /* the first line with an error word that no passing run held */
    PT_ALERTER_ANY_ERROR, /* the first line with an error word */
    PT_ALERTER_STREAK,    /* the first line, if the run before failed */
    PT_ALERTER_COUNT,
} PtAlerter;

typedef struct {
    bool raised;
    uint64_t line;
    double seconds; /* into the run; NAN if its log has no timestamps */
} PtMoment;

typedef struct {
    /* Given; all are borrowed. */
    const char *job, *name;
    const char *branch; /* NULL for the default branch */
    const char *const *muted;
    PtOutcome outcome;
    const void *log; /* for PtReplayOptions.scan */

    /* Found. */
    bool scored; /* it passed or failed, after its job's warm-up */
    uint64_t lines;
    double seconds; /* NAN if its log has no timestamps */
    double peak;    /* the highest probability of failure */
    PtMoment alerts[PT_ALERTER_COUNT];
    PtEvidenceKind evidence; /* of Portent's alert */
    double probability;
} PtReplayRun;

typedef struct {
    const PtLiveModel *model;
    double false_alarms;
    double warm_up;   /* the share of each job's runs, from its first, that teach but are not scored */
    unsigned threads; /* jobs are replayed side by side, so `scan` must be thread-safe unless this is 1 */
    bool (*scan)(const void *log, PtLineSink sink, void *context, void *data, GError **error);
    GArray *(*load_clock)(const void *log, void *data, GError **error); /* as pt_run_load_clock; may be NULL */
    void *scan_data;
    /* Sees each line for which pt_judge_is_content holds, on its job's thread; may be NULL. */
    void (*on_content)(const PtReplayRun *run, const PtLine *line, double seconds, void *data);
    void *content_data;
} PtReplayOptions;

/* `runs` holds PtReplayRun values, oldest first. */
bool pt_replay_logs(GArray *runs, const PtReplayOptions *options, GError **error);

/* Returns, for each job, an array of pointers into `runs`. */
GPtrArray *pt_replay_group_by_job(GArray *runs);
