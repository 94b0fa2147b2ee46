#include "learn/random.h"

#include <glib.h>
#include <math.h>

double pt_random_normal(PtRandom *random)
{
    double radius = sqrt(-2 * log(1 - pt_random_uniform(random)));
    return radius * cos(2 * G_PI * pt_random_uniform(random));
}

void pt_random_shuffle(PtRandom *random, uint32_t *items, size_t count, size_t wanted)
{
    for (size_t i = 0; i < MIN(wanted, count); i++) {
        size_t other = i + pt_random_below(random, (uint32_t)(count - i));
        uint32_t item = items[other];
        items[other] = items[i];
        items[i] = item;
    }
}

uint32_t *pt_range_new(size_t count)
{
    uint32_t *items = g_new(uint32_t, count + 1);
    for (size_t i = 0; i < count; i++)
        items[i] = (uint32_t)i;
    return items;
}
