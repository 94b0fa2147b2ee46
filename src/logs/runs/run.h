/* Stored runs: finding, listing and marking them. Times are microseconds since 1970, 0 when not known.
 * Lines count from 1 through all the steps of a run. */
#pragma once

#include "logs/runs/outcome.h"
#include "store/store.h"

#define PT_RUN_ID_LENGTH 32
#define PT_RUN_ID_SHORT 12   /* what people are shown, and enough to find the run */
#define PT_RUN_ID_SHORTEST 6 /* the least that they may type */

typedef struct {
    char id[PT_RUN_ID_LENGTH + 1];
    char *project;
    char *job;
    char *name; /* the CI system's name for the run; this and the next four may be NULL */
    char *branch;
    char *commit;
    char *pull_request;
    char *url;
    char *source_branch; /* of its pull request, or NULL */
    char *lineage;       /* whose memory it teaches: "" for the default branch, else its branch */
    int attempt;
    PtOutcome outcome;
    bool stopped;  /* Portent cancelled it */
    bool complete; /* every step was recorded and analysed to its end */
    int steps;
    int64_t started_at;
    int64_t ended_at;
    int64_t lines;
    int64_t bytes;
    int64_t alert_line; /* may be 0 in an alert, if silence came before the first line */
    int64_t alert_at;   /* 0 for no alert */
} PtRun;

void pt_run_free(PtRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtRun, pt_run_free)

/* The same for one run however it was seen. A run with no `name` gets a random id. */
void pt_run_make_id(const char *project, const char *job, const char *name, int attempt, char id[PT_RUN_ID_LENGTH + 1]);

/* Sets `run` to the one with that identity, or to NULL. */
bool pt_run_look_up(PtStore *store, const char *project, const char *job, const char *name, int attempt, PtRun **run,
                    GError **error);

/* A field left NULL or 0 matches every run. */
typedef struct {
    const char *project;
    const char *job;
    const char *branch;
    const char *source_branch; /* of its pull request */
    const char *commit;        /* or the start of one */
    const char *run;           /* a name or, with `project`, at least 6 characters of an id */
    const char *outcome;       /* as pt_outcome_name spells it */
    int attempt;
    int64_t limit;
    bool running;          /* with no outcome, and a step that has neither ended nor been lost */
    const char *before_id; /* with `before_time`: only runs that come after that one in the list */
    int64_t before_time;
} PtRunFilter;

/* PtRun pointers, newest first. */
GPtrArray *pt_runs_list(PtStore *store, const PtRunFilter *filter, GError **error);

/* The newest match. PT_ERROR_NOT_FOUND if there is none; PT_ERROR_USAGE if `run` fits runs of several jobs. */
PtRun *pt_runs_find(PtStore *store, const PtRunFilter *filter, GError **error);

/* The run whose id starts with `id`. PT_ERROR_NOT_FOUND unless there is just one. */
PtRun *pt_run_require(PtStore *store, const char *project, const char *id, GError **error);

/* Who gave an outcome. A later one in this list overrules an earlier one. */
typedef enum {
    PT_OUTCOME_FROM_STEPS,
    PT_OUTCOME_FROM_IMPORT,
    PT_OUTCOME_FROM_MARK,
} PtOutcomeSource;

/* Sets the run's outcome. The job's memory then is as if that had been known all along. */
bool pt_run_set_outcome(PtStore *store, const PtRun *run, PtOutcome outcome, PtOutcomeSource source, GError **error);

typedef struct {
    int64_t line;
    float seconds; /* since the start */
    float probability;
} PtVerdictPoint;

/* Adds a point to an array of them if the probability has moved. A long curve is thinned. */
void pt_curve_extend(GArray *curve, PtVerdictPoint point);

/* Copies the points or, if there are more than `room`, evenly spaced ones with both ends. Returns how many. */
size_t pt_curve_thin(const PtVerdictPoint *points, size_t count, PtVerdictPoint *kept, size_t room);

/* The probability of failure as the run went on: PtVerdictPoint values. */
GArray *pt_run_load_curve(PtStore *store, const PtRun *run, GError **error);
