/* Counters and gauges for GET /metrics. They describe this server as a whole, and never name a project. */
#pragma once

#include "server/route.h"

typedef struct PtServerMetric PtServerMetric;

/* Lent until the server ends; asking for a name again gives the same one. The texts must be literals. A name that
 * ends in "_total" is a counter, and any other a gauge. Labels go in the name: portent_x_total{kind="a"}. */
PtServerMetric *pt_metric(PtServer *server, const char *name, const char *help);

/* Atomic. */
void pt_metric_add(PtServerMetric *metric, int64_t amount);
void pt_metric_set(PtServerMetric *metric, int64_t value);
