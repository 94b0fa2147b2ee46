/* Each distinct value gets a bin if there are enough. Otherwise very common values get their own, and the rest share
 * bins of equal size. */
#include "learn/trees/cuts.h"

#include <glib.h>
#include <stdbool.h>

static size_t merge_equal(PtKeyed *values, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct > 0 && values[distinct - 1].key == values[i].key)
            values[distinct - 1].payload += values[i].payload;
        else
            values[distinct++] = values[i];
    }
    return distinct;
}

static float between(PtKeyed lower, PtKeyed upper)
{
    float low = pt_key_float(lower.key), high = pt_key_float(upper.key), middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

uint32_t pt_find_cuts(PtKeyed *values, size_t count, uint32_t max_bins, float *cuts)
{
    g_assert(max_bins > 0);
    pt_sort_keyed(values, count);
    count = merge_equal(values, count);
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i].payload;
    size_t common = count <= max_bins ? 0 : total / max_bins + 1, shared_rows = 0;
    int64_t shared_bins = max_bins;
    for (size_t i = 0; i < count; i++) {
        shared_bins -= values[i].payload >= common;
        shared_rows += values[i].payload >= common ? 0 : values[i].payload;
    }

    uint32_t n_cuts = 0;
    size_t filled = 0;
    for (size_t i = 0; i + 1 < count && n_cuts + 1 < max_bins; i++) {
        bool alone = values[i].payload >= common;
        filled += alone ? 0 : values[i].payload;
        if (!alone && values[i + 1].payload < common && filled * (size_t)MAX(shared_bins, 1) < shared_rows)
            continue;
        cuts[n_cuts++] = between(values[i], values[i + 1]);
        shared_bins -= !alone;
        shared_rows -= filled;
        filled = 0;
    }
    return n_cuts;
}
