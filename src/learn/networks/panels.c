/* A panel serves PANEL outputs, the last padded with zeros. Per input it holds PAIRS words: word i has the weight of
 * output i in its upper half, and that of output PAIRS + i in its lower. */
#include "learn/networks/panels.h"

#include "base/parallel.h"
#include "learn/networks/kernels.h"

#define UPPER_HALF 0xffff0000U

enum {
    LANES = 32,
    PAIRS = 2 * LANES,
    PANEL = 2 * PAIRS,
};

void pt_panels_round(float *weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        weights[i] = (PtFloatBits){.bits = ((PtFloatBits){weights[i]}.bits + 0x8000) & UPPER_HALF}.value;
}

size_t pt_panels_size(size_t n_in, size_t n_out)
{
    return pt_block_count(n_out, PANEL) * n_in * PAIRS;
}

void pt_panels_pack(float *panels, const float *weights, size_t n_in, size_t n_out)
{
    for (size_t out = 0; out < n_out; out++) {
        PtFloatBits *words = (PtFloatBits *)panels + out / PANEL * n_in * PAIRS + out % PAIRS;
        for (size_t i = 0; i < n_in; i++)
            words[i * PAIRS].bits |=
                ((PtFloatBits){weights[out * n_in + i]}.bits & UPPER_HALF) >> (out % PANEL < PAIRS ? 0 : 16);
    }
}

PT_INLINE void add_panel(float *restrict out, const float *in, size_t n_in, const PtFloatBits *words)
{
    float sums[4][LANES];
#pragma GCC unroll 4
    for (size_t strip = 0; strip < 4; strip++)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[strip][lane] = out[strip * LANES + lane];
    for (size_t i = 0; i < n_in; i++, words += PAIRS) {
#pragma GCC unroll 2
        for (size_t strip = 0; strip < 2; strip++) {
            for (size_t lane = 0; lane < LANES; lane++) {
                uint32_t pair = words[strip * LANES + lane].bits;
                sums[strip][lane] = fmaf(in[i], (PtFloatBits){.bits = pair & UPPER_HALF}.value, sums[strip][lane]);
                sums[strip + 2][lane] = fmaf(in[i], (PtFloatBits){.bits = pair << 16}.value, sums[strip + 2][lane]);
            }
        }
    }
#pragma GCC unroll 4
    for (size_t strip = 0; strip < 4; strip++)
        for (size_t lane = 0; lane < LANES; lane++)
            out[strip * LANES + lane] = sums[strip][lane];
}

PT_VECTORIZED void pt_panels_add_product(float *out, const float *in, size_t n_in, const float *panels, size_t n_out)
{
    size_t count = pt_block_count(n_out, PANEL);
    for (size_t panel = 0; panel < count; panel++) {
        size_t left = n_out - panel * PANEL;
        float padded[PANEL], *sums = out + panel * PANEL;
        if (left < PANEL)
            sums = memcpy(memset(padded, 0, sizeof padded), sums, left * sizeof *out);
        add_panel(sums, in, n_in, (const PtFloatBits *)panels + panel * n_in * PAIRS);
        if (left < PANEL)
            memcpy(out + panel * PANEL, padded, left * sizeof *out);
    }
}
