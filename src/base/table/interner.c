#include "base/table/interner.h"

#include <string.h>
#include <xxhash.h>

static void grow(PtInterner *interner)
{
    size_t count = MAX(interner->slot_count * 2, 16);
    PtInternSlot *slots = g_new0(PtInternSlot, count);
    for (size_t i = 0; i < interner->slot_count; i++) {
        if (!interner->slots[i].code)
            continue;
        size_t at = interner->slots[i].hash & (count - 1);
        while (slots[at].code)
            at = (at + 1) & (count - 1);
        slots[at] = interner->slots[i];
    }
    g_free(interner->slots);
    interner->slots = slots;
    interner->slot_count = count;
    interner->values = g_renew(const char *, interner->values, count / 2);
    if (!interner->storage)
        interner->storage = g_string_chunk_new(4096);
}

/* The slot that holds `text`, or the free one where it belongs. */
static inline PtInternSlot *find_slot(const PtInterner *interner, const char *text, size_t length, uint32_t hash)
{
    size_t mask = interner->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        PtInternSlot *slot = &interner->slots[at];
        if (!slot->code || (slot->hash == hash && strncmp(interner->values[slot->code - 1], text, length) == 0 &&
                            !interner->values[slot->code - 1][length]))
            return slot;
    }
}

uint32_t pt_interner_add(PtInterner *interner, const char *text, size_t length)
{
    if (interner->count >= interner->slot_count / 2)
        grow(interner);
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    PtInternSlot *slot = find_slot(interner, text, length, hash);
    if (!slot->code) {
        interner->values[interner->count] = g_string_chunk_insert_len(interner->storage, text, (gssize)length);
        *slot = (PtInternSlot){hash, ++interner->count};
    }
    return slot->code - 1;
}

bool pt_interner_find(const PtInterner *interner, const char *text, size_t length, uint32_t *code)
{
    uint32_t found = interner->count ? find_slot(interner, text, length, (uint32_t)XXH3_64bits(text, length))->code : 0;
    *code = found - 1;
    return found != 0;
}

void pt_interner_clear(PtInterner *interner)
{
    g_free(interner->values);
    g_free(interner->slots);
    if (interner->storage)
        g_string_chunk_free(interner->storage);
    *interner = (PtInterner){0};
}
