/* The replay's baseline: the exact cosine of TF-IDF vectors over words, and nothing else. */
#pragma once

#include "defects/index.h"

typedef struct PtPlainSearch PtPlainSearch;

/* `index`, which is borrowed, gives the weights. */
PtPlainSearch *pt_plain_search_new(const PtDefectIndex *index);
void pt_plain_search_free(PtPlainSearch *search);

/* Adds the next report, with the weights of this moment. */
void pt_plain_search_add(PtPlainSearch *search, const PtTerms *terms);

/* Fills `best` with at most `wanted` reports' numbers, and returns how many. */
uint32_t pt_plain_search_find(const PtPlainSearch *search, const PtTerms *terms, uint32_t *best, uint32_t wanted);
