/* Silence and overrun: how likely a run is to be stuck, from how far it has outlasted the job's passing runs. */
#pragma once

#include "logs/memory/memory.h"

/* In seconds; INFINITY where too few passing runs had a clock. */
typedef struct {
    double usual;   /* the longest such wait in passing runs */
    double allowed; /* a wait up to this is no evidence */
    double runs;    /* that they rest on */
} PtPatience;

/* For a silence after the line with this signature (0: before the first line). */
PtPatience pt_patience_for_silence(const PtMemory *memory, uint64_t signature);
PtPatience pt_patience_for_run(const PtMemory *memory);

/* The probability of failure after waiting `seconds`; 0 if that is no evidence. */
double pt_patience_probability(PtPatience patience, double seconds);

/* Its inverse: the wait at which the probability is reached. */
double pt_patience_limit(PtPatience patience, double probability);
