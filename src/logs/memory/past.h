/* The part of a job's memory that is about whole runs, and what is usual by them. */
#pragma once

#include "logs/memory/memory.h"

/* A run's weight falls by this factor with each later run. */
#define PT_MEMORY_DECAY 0.985F

typedef struct {
    float lines, seconds, silence, peak; /* as in PtRunShape */
    float novelty;                       /* the share of its signatures that no passing run had held */
    uint16_t errors;                     /* its distinct error lines */
    uint16_t verdicts;
    uint8_t failed, overflowed;
    uint8_t compared; /* a run had passed before it, so `novelty` and `surprise` mean something */
    uint8_t surprise; /* the highest severity among the lines that no passing run had held */
} PtPastRun;

/* Stored as it is: it has no padding. */
typedef struct {
    uint32_t runs, cut_short;
    PtPastRun latest[PT_MEMORY_RUNS]; /* latest first */
} PtPastRuns;

void pt_past_push(PtPastRuns *past, const PtPastRun *run);
size_t pt_past_count(const PtPastRuns *past);
PtUsual pt_past_usual(const PtPastRuns *past);
