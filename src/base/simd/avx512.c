#include "base/simd/variants.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNEL __attribute__((target("avx512bw,avx512vbmi2,popcnt")))
typedef uint8_t Vector __attribute__((vector_size(64)));

KERNEL static inline Vector repeat_table(const uint8_t *table)
{
    return (Vector)_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table));
}

KERNEL static inline Vector look_up(Vector table, Vector index)
{
    return (Vector)_mm512_shuffle_epi8((__m512i)table, (__m512i)index);
}

KERNEL static inline uint64_t nonzero_bits(Vector vector)
{
    return _mm512_test_epi8_mask((__m512i)vector, (__m512i)vector);
}

#include "base/simd/kernels.inc"

KERNEL static void compress(const char *bytes, size_t blocks, const uint64_t *bits, char *out)
{
    for (size_t block = 0; block < blocks; block++, bytes += PT_SIMD_BLOCK) {
        _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(bits[block], (__m512i)load(bytes)));
        out += __builtin_popcountll(bits[block]);
    }
}
#endif

const PtSimd *pt_simd_avx512(void)
{
#ifdef __x86_64__
    static const PtSimd kernels = {"avx512", mark, mark_windows, compress};
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2"))
        return &kernels;
#endif
    return NULL;
}
