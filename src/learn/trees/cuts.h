/* Where to cut a feature's values into bins. */
#pragma once

#include "learn/sort.h"

/* `values` holds float keys, each with how many rows have it, and is reordered. Writes fewer than `max_bins` rising
 * cuts and returns how many. A value belongs to the first bin whose cut is not below it. */
uint32_t pt_find_cuts(PtKeyed *values, size_t count, uint32_t max_bins, float *cuts);
