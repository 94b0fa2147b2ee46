#pragma once

#include "learn/networks/pass.h"

/* The features that pt_encoder_rows gives one example. Needs no library. */
void pt_rows_encode(const PtNetwork *network, const PtExample *example, float *features);
