/* The kernels, written once for every vector width. The including file defines KERNEL (the
 * functions' attributes), the byte vector type Vector, and:
 *   repeat_table(table)    the 16 bytes of `table` in every 16-byte lane
 *   look_up(table, index)  table[index] for each byte, where index < 16
 *   nonzero_bits(vector)   one bit for each byte that is not 0 */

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

KERNEL static void mark(const PtByteSet *set, const char *bytes, size_t blocks, uint64_t *bits)
{
    static const uint8_t row_bits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    const Vector rows = repeat_table(set->rows);
    const Vector row_bit = repeat_table(row_bits);
    const uint8_t non_ascii = set->non_ascii ? 0x80 : 0;
    for (size_t block = 0; block < blocks; block++, bytes += PT_SIMD_BLOCK) {
        uint64_t marked = 0;
#pragma GCC unroll 4
        for (size_t at = 0; at < PT_SIMD_BLOCK; at += sizeof(Vector)) {
            Vector text = load(bytes + at);
            Vector ascii = look_up(rows, text & 15) & look_up(row_bit, shift_right(text, 4) & 15);
            marked |= nonzero_bits(ascii | (text & non_ascii)) << at;
        }
        bits[block] = marked;
    }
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
