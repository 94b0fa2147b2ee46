/* A replay in which each job is trained again and again, as by a scheduled `logs train`. */
#pragma once

#include "logs/live/replay.h"

/* As pt_replay_logs, but Portent's alerts are those of the job's own model while one serves. */
bool pt_replay_logs_training(GArray *runs, const PtReplayOptions *options, GError **error);
