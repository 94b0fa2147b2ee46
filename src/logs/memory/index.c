#include "logs/memory/index.h"

void pt_index_rebuild(PtIndex *index, const void *entries, size_t stride, size_t count, size_t capacity)
{
    g_assert(count <= capacity && capacity < PT_INDEX_POSITION_MASK);
    uint32_t size = 16;
    while (size < 2 * capacity)
        size *= 2;
    g_free(index->slots);
    index->slots = g_new0(uint32_t, size);
    index->mask = size - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t signature = *(const uint64_t *)((const char *)entries + i * stride);
        pt_index_fill(pt_index_slot(index, entries, stride, signature), signature, i);
    }
}
