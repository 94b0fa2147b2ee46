/* Watches one step of a run: redacts, records and judges its output, finds the cause of a failure, and teaches the
 * job's memory. It knows nothing of processes or clocks: the caller feeds bytes and time, and gets events.
 *
 * No call fails. Without a working store the watcher raises one PT_WATCH_TROUBLE and judges on. */
#pragma once

#include "app/precedents.h"
#include "app/watch/feed.h"
#include "logs/cause/finder.h"
#include "logs/live/judge.h"
#include "logs/runs/recorder.h"

typedef enum {
    PT_WATCH_START,
    PT_WATCH_PROGRESS, /* the probability has moved; at most one a second */
    PT_WATCH_ALERT,    /* at most one a run, however many steps it has */
    PT_WATCH_TROUBLE,
    PT_WATCH_END,
} PtWatchEventKind;

/* Lent for the call. Log text in it is redacted, but not yet safe for a terminal. Lines count within the step. */
typedef struct {
    PtWatchEventKind kind;
    const PtRunContext *context;
    const char *run_id; /* NULL if the run is not being stored */
    uint64_t line;
    double seconds;
    double probability, threshold;

    const PtAlert *alert; /* from the alert on */
    bool may_cancel;      /* false if the job's last run was cancelled on an alert */

    const char *trouble;

    PtOutcome outcome;
    const PtCauses *causes;         /* of a failure, else NULL */
    const PtPrecedents *precedents; /* of its first cause, or NULL */
} PtWatchEvent;

/* A running step, as far as the store has it. Lent for the call. */
typedef struct {
    const char *run_id;
    int step;
    bool alerted;
    double seconds, probability;
    const GArray *curve; /* PtVerdictPoint */
} PtStoredStep;

/* Pointers are borrowed for the watcher's life. */
typedef struct {
    PtStore *store;              /* NULL stores nothing */
    bool mirror;                 /* the store is a runner's part of a server's */
    const PtRunContext *context; /* with a job */
    const PtLiveModel *live_model;
    const PtCauseModel *cause_model;
    PtRedactor *redactor;
    PtRecorderOptions recording;
    double false_alarms;
    void (*on_event)(const PtWatchEvent *event, void *data);
    /* Told when the stored run has a verdict worth sending; may be NULL. A warning is worth it only at a budget of
     * `false_alarms` for the whole pipeline of `legs` jobs. With 0 they are counted in the store. */
    void (*on_news)(const char *run_id, void *data);
    int64_t legs;
    /* Told at the start, at the alert and whenever the log has been stored; may be NULL. While it returns true, as
     * someone follows the run, the log is stored every second. */
    bool (*on_stored)(const PtStoredStep *step, void *data);
    void *data;
} PtWatcherOptions;

typedef struct PtWatcher PtWatcher;

PtWatcher *pt_watcher_new(const PtWatcherOptions *options);
void pt_watcher_free(PtWatcher *watcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtWatcher, pt_watcher_free)

/* Takes output, cut anywhere, that came `seconds` into the step. */
void pt_watcher_feed(PtWatcher *watcher, PtChannel channel, const void *bytes, size_t size, double seconds);

/* Call it at least once a second: it judges silence, overrun and unfinished lines. */
void pt_watcher_tick(PtWatcher *watcher, double seconds);

/* Ends the step and saves it. `stopped` says that it was cancelled because of the alert. */
void pt_watcher_finish(PtWatcher *watcher, PtOutcome outcome, bool stopped, double seconds);
