#include "changes/risk/stream.h"

void pt_change_stream_free(PtChangeStream *stream)
{
    if (!stream)
        return;
    g_free(stream->changes);
    g_free(stream->features);
    g_free(stream->terms);
    g_free(stream);
}

uint32_t pt_stream_settled(const PtChangeStream *stream, uint32_t known, double wait)
{
    uint32_t settled = known;
    while (settled > 0 && stream->changes[settled - 1].time + wait > stream->changes[known - 1].time)
        settled--;
    return settled;
}

float pt_stream_maturity(const PtChangeStream *stream, uint32_t known, uint32_t position)
{
    /* A fixed curve: a history's own delays look far too short for as long as it is young. */
    const double median_days = 90;
    double days = 1 + (stream->changes[known - 1].time - stream->changes[position].time) / PT_DAY_SECONDS;
    return (float)(days / (days + median_days));
}
