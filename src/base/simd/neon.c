#include "base/simd/variants.h"

#ifdef __AARCH64EL__
#include <arm_neon.h>

#define KERNEL
typedef uint8_t Vector __attribute__((vector_size(16)));

static inline Vector repeat_table(const uint8_t *table)
{
    return (Vector)vld1q_u8(table);
}

static inline Vector look_up(Vector table, Vector index)
{
    return (Vector)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)index);
}

static inline uint64_t nonzero_bits(Vector vector)
{
    const Vector weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bits = (uint8x16_t)((Vector)(vector != 0) & weights);
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

#include "base/simd/kernels.inc"
#endif

const PtSimd *pt_simd_neon(void)
{
#ifdef __AARCH64EL__
    static const PtSimd kernels = {"neon", mark, mark_windows, pt_simd_compress_portable};
    return &kernels;
#else
    return NULL;
#endif
}
