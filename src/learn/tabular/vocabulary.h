/* The n-grams that recur in a text column's training rows, each a feature weighted by TF-IDF. */
#pragma once

#include "learn/tabular/examples.h"
#include "learn/text_features.h"

/* N-grams of one text past this many are ignored. */
#define PT_MAX_TEXT_TERMS 1024
#define PT_NO_TERM UINT32_MAX

typedef struct {
    PtTextFeatures spec;
    uint32_t count;
    uint32_t *by_hash; /* term + 1, or 0 */
    float *rarities;   /* per term */
    GPtrArray *words;  /* per term: the word, if it is a common one; else NULL */
} PtVocabulary;

PtVocabulary *pt_vocabulary_fit(const PtColumn *column, PtRowList rows);
void pt_vocabulary_free(PtVocabulary *vocabulary);

/* Writes a row of unit length: at most PT_MAX_TEXT_TERMS rising terms, each plus `first`. Returns how many. */
uint32_t pt_vocabulary_encode(const PtVocabulary *vocabulary, const char *text, uint32_t first, uint32_t *columns,
                              float *values);

/* Moves `*text`, which is from pt_plain_prose, to the start of its next word and sets its length and its term, or
 * PT_NO_TERM. False at the end. */
bool pt_vocabulary_next_word(const PtVocabulary *vocabulary, const char **text, size_t *length, uint32_t *term);

void pt_vocabulary_save(const PtVocabulary *vocabulary, GByteArray *out);
/* Fails the reader for bad input. Free the result either way. */
PtVocabulary *pt_vocabulary_load(PtReader *in);
