/* What the instruction sets' files share. */
#pragma once

#include "base/simd/simd.h"

/* Each returns NULL where the machine lacks the instructions. */
const PtSimd *pt_simd_avx512(void);
const PtSimd *pt_simd_avx2(void);
const PtSimd *pt_simd_neon(void);

void pt_simd_compress_portable(const char *bytes, size_t blocks, const uint64_t *bits, char *out);

/* The hashes of a window, for bytes and for vectors of them. `low` holds its four bytes in lower
 * case and `high` the same shifted right by 3; only the low nibble of each result counts. */
#define PT_WINDOW_HASH_LIST(low, high)                                                                                 \
    {                                                                                                                  \
        (low)[0] + (high)[1], (low)[1] + (high)[2], (low)[2] + (high)[3], (low)[3] + (high)[0],                        \
            ((low)[0] ^ (high)[2]) + (low)[1], ((low)[1] ^ (high)[3]) + (low)[2], ((low)[2] ^ (high)[0]) + (low)[3],   \
            ((low)[3] ^ (high)[1]) + (low)[0],                                                                         \
    }
