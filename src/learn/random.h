/* A seeded generator (SplitMix64) that gives the same numbers everywhere. Not for secrets. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} PtRandom;

static inline uint64_t pt_random_next(PtRandom *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

/* Give each tree, fold or task its own `stream`, so that results do not depend on the order of work. */
static inline PtRandom pt_random(uint64_t seed, uint64_t stream)
{
    PtRandom random = {seed};
    random.state = pt_random_next(&random) ^ stream;
    random.state = pt_random_next(&random);
    return random;
}

/* From 0 to limit - 1. */
static inline uint32_t pt_random_below(PtRandom *random, uint32_t limit)
{
    return (uint32_t)(((pt_random_next(random) >> 32) * limit) >> 32);
}

/* In [0, 1). */
static inline double pt_random_uniform(PtRandom *random)
{
    return (double)(pt_random_next(random) >> 11) * 0x1p-53;
}

double pt_random_normal(PtRandom *random);

/* Moves a uniform sample of `wanted` items, in random order, to the front. `wanted` = `count` shuffles all. */
void pt_random_shuffle(PtRandom *random, uint32_t *items, size_t count, size_t wanted);

/* Returns 0, 1, ... count - 1, owned by the caller: the items to shuffle. */
uint32_t *pt_range_new(size_t count);
