/* The kernels, written once for every vector width. The including file defines KERNEL (the
 * functions' attributes), the byte vector type Vector, and:
 *   repeat_table(table)    the 16 bytes of `table` in every 16-byte lane
 *   look_up(table, index)  table[index] for each byte, where index < 16
 *   nonzero_bits(vector)   one bit for each byte that is not 0 */

#define SETS_AT_ONCE 7

typedef uint16_t PairVector __attribute__((vector_size(sizeof(Vector))));

KERNEL static inline Vector load(const char *bytes)
{
    Vector vector;
    __builtin_memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* x86 cannot shift bytes. The neighbour's bits land in the high nibble, which callers ignore. */
KERNEL static inline Vector shift_right(Vector vector, int count)
{
    return (Vector)((PairVector)vector >> count);
}

KERNEL __attribute__((always_inline)) static inline void mark_together(const PtByteSet *sets, size_t count,
                                                                       const char *bytes, size_t blocks,
                                                                       uint64_t *const *bitmaps)
{
    static const uint8_t row_bits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    const Vector row_bit = repeat_table(row_bits);
    Vector rows[SETS_AT_ONCE];
    uint64_t *bits[SETS_AT_ONCE];
    for (size_t set = 0; set < count; set++) {
        rows[set] = repeat_table(sets[set].rows);
        bits[set] = bitmaps[set];
    }
    for (size_t block = 0; block < blocks; block++, bytes += PT_SIMD_BLOCK) {
        uint64_t marked[SETS_AT_ONCE] = {0};
#pragma GCC unroll 4
        for (size_t at = 0; at < PT_SIMD_BLOCK; at += sizeof(Vector)) {
            Vector text = load(bytes + at);
            Vector row = look_up(row_bit, shift_right(text, 4) & 15);
#pragma GCC unroll 8
            for (size_t set = 0; set < count; set++)
                marked[set] |= nonzero_bits(look_up(rows[set], text & 15) & row) << at;
        }
#pragma GCC unroll 8
        for (size_t set = 0; set < count; set++)
            bits[set][block] = marked[set];
    }
}

/* A count that the compiler knows keeps the tables in registers. */
KERNEL static void mark(const PtByteSet *sets, size_t count, const char *bytes, size_t blocks, uint64_t *const *bits)
{
    size_t done = 0;
    for (; count - done >= SETS_AT_ONCE; done += SETS_AT_ONCE)
        mark_together(sets + done, SETS_AT_ONCE, bytes, blocks, bits + done);
    for (; count - done >= 2; done += 2)
        mark_together(sets + done, 2, bytes, blocks, bits + done);
    if (done < count)
        mark_together(sets + done, 1, bytes, blocks, bits + done);
}

KERNEL static inline Vector matching_buckets(const Vector *tables, const char *bytes)
{
    Vector low[PT_WINDOW_BYTES];
    Vector high[PT_WINDOW_BYTES];
#pragma GCC unroll 4
    for (size_t i = 0; i < PT_WINDOW_BYTES; i++) {
        low[i] = load(bytes + i) | 0x20;
        high[i] = shift_right(low[i], 3);
    }
    const Vector hashes[PT_WINDOW_HASHES] = PT_WINDOW_HASH_LIST(low, high);
    Vector buckets = look_up(tables[0], hashes[0] & 15);
#pragma GCC unroll 8
    for (size_t i = 1; i < PT_WINDOW_HASHES; i++)
        buckets &= look_up(tables[i], hashes[i] & 15);
    return buckets;
}

KERNEL static void mark_windows(const PtWindowFilter *filter, const char *bytes, size_t blocks,
                                uint64_t *bits)
{
    Vector tables[PT_WINDOW_HASHES];
    for (size_t i = 0; i < PT_WINDOW_HASHES; i++)
        tables[i] = repeat_table(filter->buckets[i]);
    for (size_t block = 0; block < blocks; block++, bytes += PT_SIMD_BLOCK) {
        uint64_t marked = 0;
#pragma GCC unroll 4
        for (size_t at = 0; at < PT_SIMD_BLOCK; at += sizeof(Vector))
            marked |= nonzero_bits(matching_buckets(tables, bytes + at)) << at;
        bits[block] = marked;
    }
}
