/* What alerts did, added up per job and day as runs end, so that a year's figures cost no pass over its runs. */
#pragma once

#include "store/store.h"

typedef struct {
    int64_t passed, false_alarms; /* the second are among the first */
    int64_t caught, missed;       /* failures, with and without an alert before their end */
    int64_t stopped;              /* by Portent, so that nobody knows how they would have ended */
    int64_t saved;                /* microseconds by those stops: an estimate from the job's caught failures */
    int64_t savable;              /* microseconds from alert to end of the caught failures */
} PtAlertTally;

/* Days count from 1970, in UTC. */
static inline int64_t pt_day_of(int64_t microseconds)
{
    return MAX(microseconds, 0) / G_TIME_SPAN_DAY;
}

/* Both belong in the transaction that changes the run, and may be repeated. */
bool pt_run_recount(PtStore *store, const char *project, const char *id, GError **error);
bool pt_run_uncount(PtStore *store, const char *project, const char *id, GError **error);

typedef struct {
    char *job;
    PtAlertTally tally;
} PtJobTally;

/* PtJobTally values since `first_day`, the most runs first. `job` may be NULL for all. */
GArray *pt_tallies_by_job(PtStore *store, const char *project, const char *job, int64_t first_day, GError **error);

/* Fills one of `tallies` for each of `days` days. */
bool pt_tallies_by_day(PtStore *store, const char *project, const char *job, int64_t first_day, int64_t days,
                       PtAlertTally *tallies, GError **error);

void pt_alert_tally_add(PtAlertTally *sum, const PtAlertTally *part);

static inline int64_t pt_alert_tally_runs(const PtAlertTally *tally)
{
    return tally->passed + tally->caught + tally->missed + tally->stopped;
}
