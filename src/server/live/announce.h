/* The events of a run's life. Call these after the commit. */
#pragma once

#include "logs/streamed/intake.h"
#include "server/route.h"

/* The start of its step and its alert, if they are news. */
void pt_live_announce_arrival(PtServer *server, const PtArrival *arrival);

void pt_live_announce_start(PtServer *server, const PtRun *run);
void pt_live_announce_alert(PtServer *server, const PtRun *run, int64_t line, double probability, const char *text);
void pt_live_announce_end(PtServer *server, const PtRun *run);
