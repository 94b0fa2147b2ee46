/* The vector kernels of the text path, picked at run time. They describe text by bitmaps: bit
 * i % 64 of word i / 64 stands for byte i. All logic above them is plain C on those bitmaps. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PT_SIMD_BLOCK 64

/* Compiles a function of plain C, and all that it calls in its file, for newer processors too. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define PT_FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define PT_FOR_EACH_PROCESSOR
#endif

typedef struct {
    uint8_t rows[16]; /* bit h of rows[l]: the ASCII byte h * 16 + l is a member */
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
    /* Marks the members of each of `count` sets in its own bitmap. */
    void (*mark)(const PtByteSet *sets, size_t count, const char *bytes, size_t blocks, uint64_t *const *bits);
    /* Marks where a window of the filter may start. Reads PT_WINDOW_BYTES - 1 bytes further. */
    void (*mark_windows)(const PtWindowFilter *filter, const char *bytes, size_t blocks, uint64_t *bits);
    /* Copies the marked bytes to `out`, and may write one block of rubbish after them. */
    void (*compress)(const char *bytes, size_t blocks, const uint64_t *bits, char *out);
} PtSimd;

/* The fastest kernels that this machine runs, or those that $PORTENT_SIMD names if it runs them:
 * "avx512", "avx2", "neon" or "portable". All give the same results. */
const PtSimd *pt_simd_pick(void);

/* `ranges` lists ASCII members and ranges of them, such as "a-z_". */
void pt_byte_set_init(PtByteSet *set, const char *ranges);

/* Like `simd->mark` for any size: it reads no further, and bits past `size` are clear. */
void pt_simd_mark(const PtSimd *simd, const PtByteSet *sets, size_t count, const char *bytes, size_t size,
                  uint64_t *const *bits);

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

/* Walks the set bits of a sparse bitmap. It first notes which words hold any, which spares a mispredicted branch for
 * each that does not. */
typedef struct {
    const uint64_t *bits;
    size_t blocks;
    size_t next_group, block;
    uint64_t busy_blocks, word;
} PtBitCursor;

static inline PtBitCursor pt_bit_cursor(const uint64_t *bits, size_t blocks)
{
    return (PtBitCursor){.bits = bits, .blocks = blocks};
}

static inline bool pt_bit_cursor_next(PtBitCursor *cursor, size_t *position)
{
    if (!cursor->word) {
        for (; !cursor->busy_blocks; cursor->next_group += 64) {
            if (cursor->next_group >= cursor->blocks)
                return false;
            size_t count = cursor->blocks - cursor->next_group < 64 ? cursor->blocks - cursor->next_group : 64;
            uint64_t busy = 0;
            for (size_t i = 0; i < count; i++)
                busy |= (uint64_t)(cursor->bits[cursor->next_group + i] != 0) << i;
            cursor->busy_blocks = busy;
        }
        cursor->block = cursor->next_group - 64 + pt_bits_pop(&cursor->busy_blocks);
        cursor->word = cursor->bits[cursor->block];
    }
    *position = cursor->block * PT_SIMD_BLOCK + pt_bits_pop(&cursor->word);
    return true;
}

/* Equal for windows that differ only in letter case. */
static inline unsigned pt_window_slot(const char *window, unsigned slot_bits)
{
    uint32_t bytes;
    __builtin_memcpy(&bytes, window, sizeof bytes);
    return ((bytes | 0x20202020U) * 0x9E3779B1U) >> (32 - slot_bits);
}
