/* The inside of a watcher. Private to watcher*.c. */
#pragma once

#include "app/watch/watcher.h"
#include "logs/runs/cause_marks.h"
#include "logs/runs/history.h"
#include "logs/runs/mutes.h"
#include "logs/runs/neighbours.h"
#include "logs/study/serving.h"

struct PtWatcher {
    PtWatcherOptions options;
    PtRecorder *recorder; /* NULL without a working store */
    PtMemory *memory;     /* the same */
    PtServing *own;       /* NULL unless the job has a model of its own */
    GStrv muted;
    PtJudge *judge;
    PtCauseFinder *finder;
    PtFeed *feed;
    GArray *curve; /* PtVerdictPoint */
    GArray *clock; /* PtClockMark */
    double seconds;
    double last_flush;
    int64_t shown_at; /* of a provisional recording, on the monotonic clock */
    PtVerdictPoint last_progress;
    int64_t alert_at;
    double news_threshold; /* infinite until the alert, and again once it is told */
    bool flushed;          /* at the last tick */
    bool followed;
    bool troubled;
    bool ending;
};

PtWatchEvent pt_watcher_describe(const PtWatcher *watcher, PtWatchEventKind kind);
void pt_watcher_emit(const PtWatcher *watcher, const PtWatchEvent *event);

/* Clears `error`. Only the first is told: later troubles nearly always follow from it. */
void pt_watcher_report_trouble(PtWatcher *watcher, GError **error, const char *consequence);

/* Judges the time that has passed. */
void pt_watcher_set_clock(PtWatcher *watcher, double seconds);
