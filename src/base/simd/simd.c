#include "base/simd/simd.h"

#include "base/simd/variants.h"

#include <glib.h>
#include <string.h>

static void mark_one(const PtByteSet *set, const char *bytes, size_t blocks, uint64_t *bits)
{
    for (size_t block = 0; block < blocks; block++, bytes += PT_SIMD_BLOCK) {
        uint64_t marked = 0;
#pragma GCC unroll 64
        for (size_t at = 0; at < PT_SIMD_BLOCK; at++)
            marked |= (uint64_t)set->members[(uint8_t)bytes[at]] << at;
        bits[block] = marked;
    }
}

static void mark(const PtByteSet *sets, size_t count, const char *bytes, size_t blocks, uint64_t *const *bits)
{
    for (size_t i = 0; i < count; i++)
        mark_one(&sets[i], bytes, blocks, bits[i]);
}

static void mark_windows(const PtWindowFilter *filter, const char *bytes, size_t blocks, uint64_t *bits)
{
    for (size_t block = 0; block < blocks; block++, bytes += PT_SIMD_BLOCK) {
        uint64_t marked = 0;
#pragma GCC unroll 64
        for (size_t at = 0; at < PT_SIMD_BLOCK; at++)
            marked |= (uint64_t)filter->slots[pt_window_slot(bytes + at, PT_WINDOW_SLOT_BITS)] << at;
        bits[block] = marked;
    }
}

void pt_simd_compress_portable(const char *bytes, size_t blocks, const uint64_t *bits, char *out)
{
    for (size_t block = 0; block < blocks; block++, bytes += PT_SIMD_BLOCK) {
        uint64_t marked = bits[block];
#pragma GCC unroll 64
        for (size_t at = 0; at < PT_SIMD_BLOCK; at++) {
            *out = bytes[at];
            out += (marked >> at) & 1;
        }
    }
}

const PtSimd *pt_simd_pick(void)
{
    static const PtSimd portable = {"portable", mark, mark_windows, pt_simd_compress_portable};
    const PtSimd *variants[] = {&portable, pt_simd_neon(), pt_simd_avx2(), pt_simd_avx512()};
    const char *wanted = g_getenv("PORTENT_SIMD");
    const PtSimd *best = &portable;
    for (size_t i = 0; i < G_N_ELEMENTS(variants) && g_strcmp0(best->name, wanted) != 0; i++)
        if (variants[i])
            best = variants[i];
    return best;
}

void pt_byte_set_init(PtByteSet *set, const char *ranges)
{
    *set = (PtByteSet){0};
    for (const uint8_t *at = (const uint8_t *)ranges; *at; at++) {
        unsigned first = *at;
        if (at[1] == '-' && at[2])
            at += 2;
        for (unsigned byte = first; byte <= *at; byte++) {
            set->members[byte] = 1;
            set->rows[byte % 16] |= (uint8_t)(1U << (byte / 16));
        }
    }
}

void pt_simd_mark(const PtSimd *simd, const PtByteSet *sets, size_t count, const char *bytes, size_t size,
                  uint64_t *const *bits)
{
    size_t blocks = size / PT_SIMD_BLOCK;
    size_t rest = size % PT_SIMD_BLOCK;
    simd->mark(sets, count, bytes, blocks, bits);
    if (!rest)
        return;
    char padded[PT_SIMD_BLOCK] = {0};
    memcpy(padded, bytes + size - rest, rest);
    for (size_t i = 0; i < count; i++) {
        uint64_t *last = bits[i] + blocks;
        simd->mark(&sets[i], 1, padded, 1, &last);
        *last &= (UINT64_C(1) << rest) - 1;
    }
}

void pt_window_filter_add(PtWindowFilter *filter, const char *window)
{
    unsigned low[PT_WINDOW_BYTES];
    unsigned high[PT_WINDOW_BYTES];
    for (size_t i = 0; i < PT_WINDOW_BYTES; i++) {
        low[i] = (uint8_t)window[i] | 0x20U;
        high[i] = low[i] >> 3;
    }
    const unsigned hashes[PT_WINDOW_HASHES] = PT_WINDOW_HASH_LIST(low, high);
    uint8_t bucket = (uint8_t)(1U << (filter->count++ % 8));
    for (size_t i = 0; i < PT_WINDOW_HASHES; i++)
        filter->buckets[i][hashes[i] & 15] |= bucket;
    filter->slots[pt_window_slot(window, PT_WINDOW_SLOT_BITS)] = 1;
}
