/* Why a test stands where it does, in a few words. */
#pragma once

#include "suites/order/slate.h"

/* Replaces the text of `out`. */
void pt_order_reason(GString *out, const PtSuiteMemory *memory, const PtSlate *slate, size_t row);
