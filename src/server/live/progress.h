/* Coalesces the runs' progress, so that thousands of jobs flood neither a browser nor the servers' channel. Only a
 * run's latest state is told, and runs take turns. One thread uses it. */
#pragma once

#include "logs/runs/run.h"
#include "server/route.h"

typedef struct PtLiveProgress PtLiveProgress;

PtLiveProgress *pt_live_progress_new(PtServer *server);
void pt_live_progress_free(PtLiveProgress *progress);

/* The point's line counts through all the run's steps. */
void pt_live_progress_note(PtLiveProgress *progress, const char *project, const char *run_id, PtVerdictPoint point);

/* Publishes what is due. Returns the monotonic time by which to call it again, or G_MAXINT64. */
int64_t pt_live_progress_publish(PtLiveProgress *progress);
