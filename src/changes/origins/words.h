/* The words of messages and the names in code, as hashes. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

/* Takes the next run of letters, digits and underscores that is 3 or more long. Empty at the end. */
PtSlice pt_next_name(PtSlice *text);
/* Blind to letter case. */
uint32_t pt_name_hash(PtSlice name);

bool pt_word_list_contain(const GArray *words, uint32_t word);
/* Adds each name in `text`, and the stems of its parts, unless it is there already or `words` is full. */
void pt_word_list_add(GArray *words, PtSlice text);

/* The words of a message, without any paragraph that could name a commit: one with a hash, a trailer or a revert. */
GArray *pt_blind_words(const char *message);

/* A set of words that may hold a few too many. */
typedef struct {
    uint64_t bits[16];
} PtWordSketch;

void pt_sketch_add(PtWordSketch *sketch, PtSlice text);

static inline bool pt_sketch_has(const PtWordSketch *sketch, uint32_t word)
{
    return sketch->bits[word >> 28] >> (word >> 22 & 63) & 1;
}
