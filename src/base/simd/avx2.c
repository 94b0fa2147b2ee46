#include "base/simd/variants.h"

#ifdef __x86_64__
#include <immintrin.h>
#include <string.h>

#define KERNEL __attribute__((target("avx2,bmi2,popcnt")))
typedef uint8_t Vector __attribute__((vector_size(32)));

KERNEL static inline Vector repeat_table(const uint8_t *table)
{
    return (Vector)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
}

KERNEL static inline Vector look_up(Vector table, Vector index)
{
    return (Vector)_mm256_shuffle_epi8((__m256i)table, (__m256i)index);
}

KERNEL static inline uint64_t nonzero_bits(Vector vector)
{
    return ~(uint32_t)_mm256_movemask_epi8((__m256i)(vector == 0));
}

#include "base/simd/kernels.inc"

KERNEL static void compress(const char *bytes, size_t blocks, const uint64_t *bits, char *out)
{
    for (size_t block = 0; block < blocks; block++) {
        uint64_t marked = bits[block];
#pragma GCC unroll 8
        for (size_t part = 0; part < 8; part++, bytes += 8, marked >>= 8) {
            uint64_t text;
            memcpy(&text, bytes, sizeof text);
            text = _pext_u64(text, _pdep_u64(marked, 0x0101010101010101) * 0xFF);
            memcpy(out, &text, sizeof text);
            out += __builtin_popcountll(marked & 0xFF);
        }
    }
}
#endif

const PtSimd *pt_simd_avx2(void)
{
#ifdef __x86_64__
    static const PtSimd kernels = {"avx2", mark, mark_windows, compress};
    /* AMD's first two Zen generations emulate PEXT, slower than a plain loop. */
    static const PtSimd without_pext = {"avx2", mark, mark_windows, pt_simd_compress_portable};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return __builtin_cpu_is("amdfam17h") ? &without_pext : &kernels;
#endif
    return NULL;
}
