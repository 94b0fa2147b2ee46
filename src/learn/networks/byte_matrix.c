/* The room holds each output's scale, then the sum of its weights, then the weights. Those lie row by row or,
 * interleaved, in panels of PANEL outputs: for each GROUP of inputs, that many bytes of every output in turn. */
#include "learn/networks/byte_matrix.h"

#include "base/parallel.h"
#include "learn/networks/kernels.h"
#include "learn/networks/network.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    LANES = 16,
    STRIPS = 8,
    PANEL = STRIPS * LANES,
    GROUP = 4,
    LARGEST_WEIGHT = 127,
    INPUT_ONE = 32767,
};

static size_t padded(size_t count, size_t multiple)
{
    return pt_block_count(count, multiple) * multiple;
}

static float step_of(const float *row, size_t count)
{
    float largest = 1e-20F;
    for (size_t i = 0; i < count; i++)
        largest = fmaxf(largest, fabsf(row[i]));
    float step = ldexpf(1, ilogbf(largest) - 6);
    return largest > LARGEST_WEIGHT * step ? 2 * step : step;
}

void pt_byte_matrix_round(float *weights, size_t n_in, size_t n_out)
{
    for (float *row = weights; row < weights + n_out * n_in; row += n_in) {
        float step = step_of(row, n_in);
        for (size_t i = 0; i < n_in; i++)
            row[i] = rintf(row[i] / step) * step;
    }
}

size_t pt_byte_matrix_size(size_t n_in, size_t n_out)
{
    return padded(n_out, PANEL) * (2 + pt_block_count(n_in, GROUP));
}

PtByteMatrix pt_byte_matrix(float *room, size_t n_in, size_t n_out)
{
    PtByteMatrix matrix = {room, n_in, n_out, false};
#ifdef __x86_64__
    matrix.interleaved = __builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw");
#endif
    return matrix;
}

void pt_byte_matrix_pack(PtByteMatrix matrix, const float *weights)
{
    size_t n_in = matrix.n_in, n_out = padded(matrix.n_out, PANEL);
    int8_t *bytes = (int8_t *)(matrix.room + 2 * n_out);
    for (size_t out = 0; out < matrix.n_out; out++, weights += n_in) {
        float step = step_of(weights, n_in);
        int8_t *first = bytes + out / PANEL * PANEL * padded(n_in, GROUP) + out % PANEL * GROUP;
        matrix.room[out] = step / INPUT_ONE;
        for (size_t i = 0; i < n_in; i++) {
            int8_t *byte = matrix.interleaved ? first + i / GROUP * GROUP * PANEL + i % GROUP : bytes + out * n_in + i;
            *byte = (int8_t)rintf(weights[i] / step);
            matrix.room[n_out + out] += (float)*byte;
        }
    }
}

/* Adding 1.5 x 2^23 rounds to a whole number and leaves it in the low bits. */
PT_INLINE int16_t whole_input(float value)
{
    return (int16_t)(PtFloatBits){fmaf(value, INPUT_ONE, 0x1.8p23F)}.bits;
}

PT_VECTORIZED static void multiply_rows(const PtByteMatrix *matrix, const float *in, const float *start,
                                        float *restrict out)
{
    size_t n_in = matrix->n_in;
    int16_t inputs[PT_MAX_UNITS];
    for (size_t i = 0; i < n_in; i++)
        inputs[i] = whole_input(in[i]);
    const int8_t *rows = (const int8_t *)(matrix->room + 2 * padded(matrix->n_out, PANEL));
    for (size_t first = 0; first < matrix->n_out; first += GROUP, rows += GROUP * n_in) {
        int32_t sums[GROUP] = {0};
        for (size_t i = 0; i < n_in; i++)
#pragma GCC unroll 4
            for (size_t row = 0; row < GROUP; row++)
                sums[row] += (int16_t)rows[row * n_in + i] * inputs[i];
        for (size_t at = first; at < MIN(first + GROUP, matrix->n_out); at++)
            out[at] = fmaf((float)sums[at - first], matrix->room[at], start[at]);
    }
}

#ifdef __x86_64__
#define WITH_VNNI __attribute__((target("avx512f,avx512bw,avx512vnni")))

static __mmask16 lanes_below(size_t first, size_t end)
{
    return (__mmask16)((1U << MIN(end - MIN(first, end), LANES)) - 1);
}

/* The instruction takes unsigned bytes, so each input goes in as the two bytes of itself plus 2^15. */
WITH_VNNI static void multiply_panels(const PtByteMatrix *matrix, const float *in, const float *start, float *out,
                                      bool reversed)
{
    int32_t highs[PT_MAX_UNITS / GROUP], lows[PT_MAX_UNITS / GROUP];
    for (size_t i = 0; i < matrix->n_in; i += LANES) {
        __m512 values = _mm512_maskz_loadu_ps(lanes_below(i, matrix->n_in), in + i);
        __m512i whole = _mm512_castps_si512(
            _mm512_fmadd_ps(values, _mm512_set1_ps(INPUT_ONE), _mm512_set1_ps(0x1.8p23F + 0x1p15F)));
        _mm_storeu_si128((__m128i *)(lows + i / GROUP), _mm512_cvtepi32_epi8(whole));
        _mm_storeu_si128((__m128i *)(highs + i / GROUP), _mm512_cvtepi32_epi8(_mm512_srli_epi32(whole, 8)));
    }
    size_t n_out = padded(matrix->n_out, PANEL), n_groups = pt_block_count(matrix->n_in, GROUP);
    for (size_t done = 0; done < n_out; done += PANEL) {
        size_t first = reversed ? n_out - PANEL - done : done;
        const __m512i *weights = (const __m512i *)(matrix->room + 2 * n_out + first * n_groups);
        __m512i high[STRIPS], low[STRIPS];
#pragma GCC unroll 8
        for (size_t strip = 0; strip < STRIPS; strip++) {
            __m512i sums = _mm512_cvtps_epi32(_mm512_load_ps(matrix->room + n_out + first + strip * LANES));
            high[strip] = _mm512_sub_epi32(_mm512_setzero_si512(), _mm512_slli_epi32(sums, 7));
            low[strip] = _mm512_setzero_si512();
        }
        for (size_t group = 0; group < n_groups; group++, weights += STRIPS) {
            __m512i upper = _mm512_set1_epi32(highs[group]), lower = _mm512_set1_epi32(lows[group]);
#pragma GCC unroll 8
            for (size_t strip = 0; strip < STRIPS; strip++) {
                /* From the intrinsic, GCC 12 copies every sum to another register and back. */
                __asm__("vpdpbusd %4, %2, %0\n\tvpdpbusd %4, %3, %1"
                        : "+&v"(high[strip]), "+v"(low[strip])
                        : "v"(upper), "v"(lower), "v"(weights[strip]));
            }
        }
#pragma GCC unroll 8
        for (size_t strip = 0; strip < STRIPS; strip++) {
            size_t at = first + strip * LANES;
            __mmask16 lanes = lanes_below(at, matrix->n_out);
            __m512 sums = _mm512_cvtepi32_ps(_mm512_add_epi32(_mm512_slli_epi32(high[strip], 8), low[strip]));
            _mm512_mask_storeu_ps(
                out + at, lanes,
                _mm512_fmadd_ps(sums, _mm512_load_ps(matrix->room + at), _mm512_maskz_loadu_ps(lanes, start + at)));
        }
    }
}
#endif

void pt_byte_matrix_multiply(PtByteMatrix matrix, const float *in, const float *start, float *out,
                             bool reversed G_GNUC_UNUSED)
{
#ifdef __x86_64__
    if (matrix.interleaved) {
        multiply_panels(&matrix, in, start, out, reversed);
        return;
    }
#endif
    multiply_rows(&matrix, in, start, out);
}
