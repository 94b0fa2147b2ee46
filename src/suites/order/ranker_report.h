/* Tables that show why a ranker picked its method and sources. Each is left out if it would be empty. */
#pragma once

#include "base/output.h"
#include "suites/order/ranker.h"

void pt_ranker_report_methods(const PtRanker *ranker, PtOutput *out);
void pt_ranker_report_sources(const PtRanker *ranker, PtOutput *out);
