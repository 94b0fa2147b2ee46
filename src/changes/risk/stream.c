#include "changes/risk/stream.h"

#include "learn/sort.h"

void pt_change_stream_free(PtChangeStream *stream)
{
    if (!stream)
        return;
    g_free(stream->changes);
    g_free(stream->features);
    g_free(stream);
}

uint32_t pt_stream_settled(const PtChangeStream *stream, uint32_t known, double wait)
{
    uint32_t settled = known;
    while (settled > 0 && stream->changes[settled - 1].time + wait > stream->changes[known - 1].time)
        settled--;
    return settled;
}

float *pt_stream_maturity(const PtChangeStream *stream, uint32_t known, uint32_t first, uint32_t end)
{
    const PtStreamChange *changes = stream->changes;
    g_autofree PtKeyed *delays = g_new(PtKeyed, end - first + 1);
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++)
        if (changes[i].blamed_from <= known)
            delays[count++] =
                (PtKeyed){.key = pt_float_key((float)(changes[changes[i].blamed_from - 1].time - changes[i].time))};
    pt_sort_keyed(delays, count);
    float *maturity = g_new(float, end - first + 1);
    uint32_t within = count;
    for (uint32_t i = first; i < end; i++) {
        while (within > 0 && pt_key_float(delays[within - 1].key) > changes[known - 1].time - changes[i].time)
            within--;
        maturity[i - first] = (float)(within + 1) / (float)(count + 1);
    }
    return maturity;
}
