/* The vector kernels of the text path, picked at run time. They describe text by bitmaps: bit
 * i % 64 of word i / 64 stands for byte i. All logic above them is plain C on those bitmaps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PT_SIMD_BLOCK 64

typedef struct {
    uint8_t rows[16]; /* bit h of rows[l]: the ASCII byte h * 16 + l is a member */
    bool non_ascii;   /* every byte from 0x80 is a member */
    uint8_t members[256];
} PtByteSet;

/* A Bloom-like filter for four-byte windows, blind to letter case. Each window is hashed to eight
 * nibbles; it passes if one of eight buckets has seen every one of them. */
#define PT_WINDOW_BYTES 4
#define PT_WINDOW_HASHES 8
#define PT_WINDOW_SLOT_BITS 12
typedef struct {
    uint8_t buckets[PT_WINDOW_HASHES][16];
    uint8_t slots[1 << PT_WINDOW_SLOT_BITS]; /* serves machines without a byte shuffle */
    unsigned count;
} PtWindowFilter;

/* Kernels work on whole blocks, which must be readable. */
typedef struct {
    const char *name;
    void (*mark)(const PtByteSet *set, const char *bytes, size_t blocks, uint64_t *bits);
    /* Marks where a window of the filter may start. Reads PT_WINDOW_BYTES - 1 bytes further. */
    void (*mark_windows)(const PtWindowFilter *filter, const char *bytes, size_t blocks, uint64_t *bits);
    /* Copies the marked bytes to `out`, and may write one block of rubbish after them. */
    void (*compress)(const char *bytes, size_t blocks, const uint64_t *bits, char *out);
} PtSimd;

/* The fastest kernels that this machine runs, or those that $PORTENT_SIMD names if it runs them:
 * "avx512", "avx2", "neon" or "portable". All give the same results. */
const PtSimd *pt_simd_pick(void);

/* `ranges` lists members and ranges of them, such as "a-z_". */
void pt_byte_set_init(PtByteSet *set, const char *ranges, bool non_ascii);

/* Like `simd->mark` for any size: it reads no further, and bits past `size` are clear. */
void pt_simd_mark(const PtSimd *simd, const PtByteSet *set, const char *bytes, size_t size, uint64_t *bits);

void pt_window_filter_add(PtWindowFilter *filter, const char *window);

static inline size_t pt_simd_blocks(size_t size)
{
    return (size + PT_SIMD_BLOCK - 1) / PT_SIMD_BLOCK;
}

/* Removes the lowest set bit of `*bits` and returns its index. */
static inline size_t pt_bits_pop(uint64_t *bits)
{
    size_t index = (size_t)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return index;
}

/* Equal for windows that differ only in letter case. */
static inline unsigned pt_window_slot(const char *window)
{
    uint32_t bytes;
    __builtin_memcpy(&bytes, window, sizeof bytes);
    return ((bytes | 0x20202020U) * 0x9E3779B1U) >> (32 - PT_WINDOW_SLOT_BITS);
}
