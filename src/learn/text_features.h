/* Text as hashed n-grams. A token is a word (letters, digits, `_` and non-ASCII; ASCII case is ignored) or one
 * punctuation mark. Numbers, hashes and URLs are masked, so that "took 12s" and "took 7s" give the same features.
 * Stored models depend on these hashes: they never change within a model file version. */
#pragma once

#include "base/bytes.h"
#include "learn/linear.h"

typedef struct {
    uint8_t bits;               /* columns are below 2^bits; at most 24 */
    uint8_t word_ngrams;        /* runs of 1 to this many tokens; at most 3; 0 for none */
    uint8_t char_min, char_max; /* lengths of character n-grams within words; at most 8; 0 for none */
    bool punctuation;           /* marks are tokens; otherwise they only separate words */
    bool word_parts;            /* also "null", "pointer" and "exception" for NullPointerException or null_pointer */
    uint32_t salt;              /* keeps apart several texts that share one row */
} PtTextFeatures;

/* Writes the column of each n-gram, in no order and with repeats, and returns how many. Text past the point where
 * `capacity` is full is ignored. Allocates nothing. */
size_t pt_text_features(const PtTextFeatures *spec, const char *text, size_t length, uint32_t *columns,
                        size_t capacity);

/* The value of each of `count` n-grams, so that long and short texts weigh alike. */
static inline float pt_text_feature_value(size_t count)
{
    return count ? 1 / sqrtf((float)count) : 0;
}

/* Adds those columns, each with that value, as one row of a sparse dataset. */
void pt_text_add_row(PtDataset *data, const uint32_t *columns, size_t count, uint32_t label, float weight);

/* The margin of the row that pt_text_add_row would make of them. */
static inline float pt_text_margin(const PtLinear *linear, const uint32_t *columns, size_t count)
{
    return linear->bias + pt_linear_sum(linear, columns, count) * pt_text_feature_value(count);
}

void pt_text_features_save(const PtTextFeatures *spec, GByteArray *out);
/* Fails the reader if a setting is out of range. */
PtTextFeatures pt_text_features_load(PtReader *in);
