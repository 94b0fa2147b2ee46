/* Numbers the distinct texts, in one flat table that is probed in line. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t hash, code; /* code + 1, or 0 for a free slot */
} PtInternSlot;

/* Starts zeroed. */
typedef struct {
    const char **values;
    uint32_t count;
    GStringChunk *storage;
    PtInternSlot *slots;
    size_t slot_count;
} PtInterner;

/* `text` has no NUL inside. */
uint32_t pt_interner_add(PtInterner *interner, const char *text, size_t length);
bool pt_interner_find(const PtInterner *interner, const char *text, size_t length, uint32_t *code);
void pt_interner_clear(PtInterner *interner);
