/* Plain loops that the compiler turns into vector code. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Compiles a function once per vector width, to be picked at run time. The results are the same at each width, as the
 * compiler may not reorder or fuse arithmetic. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PT_VECTORIZED                                                                                                  \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("no-trapping-math")))
#else
#define PT_VECTORIZED
#endif

#define PT_CACHE_LINE 64 /* bytes */

/* For the helpers of such a function, which the compiler would otherwise leave as calls. */
#define PT_INLINE static inline __attribute__((always_inline))

/* e^-x for x >= 0, to ten digits, and never below e^-40. Unlike exp it vectorises, and is the same on every system. */
PT_INLINE double pt_decay(double x)
{
    double exponent = (x < 40 ? x : 40) * -1.4426950408889634;
    /* Adding 2^52 rounds to a whole number and leaves it in the low bits. */
    double shifted = exponent + (0x1p52 + 1023), f = (exponent - (shifted - (0x1p52 + 1023))) * 0.6931471805599453;
    uint64_t bits;
    memcpy(&bits, &shifted, sizeof bits);
    bits <<= 52;
    double power, series = 1;
    memcpy(&power, &bits, sizeof power);
#pragma GCC unroll 9
    for (int term = 9; term > 0; term--)
        series = 1 + series * (f * (1.0 / term));
    return power * series;
}
