/* A hash index from signature to position in a dense array whose entries begin with their signature.
 *
 * Open addressing, at most half full. A slot holds 15 bits of the signature above the position plus one, so a miss
 * rarely touches the entries. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define PT_INDEX_POSITION_MASK ((UINT32_C(1) << 17) - 1)

typedef struct {
    uint32_t *slots;
    uint32_t mask;
} PtIndex;

/* Indexes `count` entries of `stride` bytes afresh, with room for `capacity`. */
void pt_index_rebuild(PtIndex *index, const void *entries, size_t stride, size_t count, size_t capacity);

static inline uint32_t pt_index_tag(uint64_t signature)
{
    return (uint32_t)(signature >> 32) & ~PT_INDEX_POSITION_MASK;
}

/* The slot that holds the signature, or the empty one (0) where it belongs. */
static inline uint32_t *pt_index_slot(const PtIndex *index, const void *entries, size_t stride, uint64_t signature)
{
    uint32_t tag = pt_index_tag(signature);
    for (uint32_t at = (uint32_t)signature;; at++) {
        uint32_t *slot = &index->slots[at & index->mask];
        if (!*slot)
            return slot;
        size_t position = (*slot & PT_INDEX_POSITION_MASK) - 1;
        if ((*slot & ~PT_INDEX_POSITION_MASK) == tag &&
            *(const uint64_t *)((const char *)entries + position * stride) == signature)
            return slot;
    }
}

static inline size_t pt_index_position(const uint32_t *slot)
{
    return (*slot & PT_INDEX_POSITION_MASK) - 1;
}

static inline void pt_index_fill(uint32_t *slot, uint64_t signature, size_t position)
{
    *slot = pt_index_tag(signature) | (uint32_t)(position + 1);
}
