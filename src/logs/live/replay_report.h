/* What a replay caught, missed and would have saved, beside the simple rules. */
#pragma once

#include "base/page/page.h"
#include "logs/live/replay.h"

/* Each takes the PtReplayRun values that pt_replay_logs filled. */
void pt_replay_write_runs(const GArray *runs, PtOutput *output);
void pt_replay_write_summary(const GArray *runs, PtOutput *output);
void pt_replay_draw(const GArray *runs, PtPage *page);
