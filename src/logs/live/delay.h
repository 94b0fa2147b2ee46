/* Silence and overrun: how likely a run is to be stuck, from how far it has outlasted the job's passing runs. */
#pragma once

#include "logs/memory/memory.h"

/* A wait that is no longer than `usual` seconds is no evidence. INFINITY where too few passing runs had a clock. */
typedef struct {
    double usual;
    double runs; /* that `usual` rests on */
} PtPatience;

/* For a silence after the line with this signature (0: before the first line). */
PtPatience pt_patience_for_silence(const PtMemory *memory, uint64_t signature);
PtPatience pt_patience_for_run(const PtMemory *memory);

/* The probability of failure after waiting `seconds`; 0 if that is no evidence. */
double pt_patience_probability(PtPatience patience, double seconds);

/* Its inverse: the wait at which the probability is reached. */
double pt_patience_limit(PtPatience patience, double probability);
