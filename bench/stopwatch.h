/* CPU time for one thread, which a busy machine disturbs less, and wall time for more. */
#pragma once

#include <time.h>

typedef struct {
    clockid_t clock;
    double started;
} Stopwatch;

/* Returns the seconds since the last call. */
static inline double lap(Stopwatch *watch)
{
    struct timespec now;
    clock_gettime(watch->clock, &now);
    double before = watch->started;
    watch->started = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
    return watch->started - before;
}

static inline Stopwatch stopwatch_start(unsigned threads)
{
    Stopwatch watch = {threads == 1 ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, 0};
    lap(&watch);
    return watch;
}
