/* One job's finished runs, in memory, with what the built-in model made of each. */
#pragma once

#include "logs/live/replay.h"

/* A place in a run is measured in both. */
typedef enum {
    PT_BY_LINES,
    PT_BY_SECONDS,
    PT_MEASURES,
} PtMeasure;

#define PT_CHECKPOINTS 10

typedef struct {
    double at[PT_MEASURES][PT_CHECKPOINTS]; /* NAN seconds for a job with no clock */
} PtCheckpoints;

typedef struct {
    uint64_t signature;
    uint32_t start; /* of the raw line in the run's bytes; its text ends `size` bytes later */
    uint16_t size, raw_length, text_length;
    float at[PT_MEASURES];
} PtStudyLine;

typedef struct {
    PtReplayRun *replayed;
    bool failed;
    double length[PT_MEASURES];
    GArray *lines; /* PtStudyLine: those that a job's own model reads */
    GString *bytes;
} PtStudyRun;

typedef struct {
    const PtStudyRun *items; /* oldest first */
    size_t count;
} PtStudyRuns;

/* Replays `runs`, which are one job's, and returns a PtStudyRun for each of the `last` that passed or failed.
 * Without `branches`, those are the default branch's alone. */
GArray *pt_study_runs_load(GArray *runs, size_t last, bool branches, const PtReplayOptions *options, GError **error);

static inline PtStudyRuns pt_study_runs(const GArray *loaded, size_t from, size_t to)
{
    return (PtStudyRuns){from < to ? &g_array_index(loaded, PtStudyRun, from) : NULL, to - from};
}

static inline const PtStudyLine *pt_study_place(const PtStudyRun *run, size_t index)
{
    return &g_array_index(run->lines, PtStudyLine, index);
}

PtLine pt_study_line(const PtStudyRun *run, size_t index);
size_t pt_study_failures(PtStudyRuns runs);

/* 5%, 15% … 95% of the median passing run. */
PtCheckpoints pt_checkpoints_of(PtStudyRuns runs);
