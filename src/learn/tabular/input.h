/* One column as a model takes it in. Each cell is first one number: itself, seconds for a date, the place of a
 * category, or a text's length. Its features then are:
 *   number, boolean, ordinal   that number; and whether it is missing, if `marks`
 *   date                       days from `origin`, weekday and hour; and whether it is missing, if `marks`
 *   category                   one per name, of which an unknown value has none; and one for missing, if `marks`
 *   text                       one per term of its vocabulary */
#pragma once

#include "learn/tabular/cells.h"
#include "learn/tabular/survey.h"
#include "learn/tabular/vocabulary.h"

#define PT_MAX_CATEGORIES 1000U

typedef enum {
    PT_SCALING_NONE,     /* and missing values may stay missing */
    PT_SCALING_STANDARD, /* long tails are pulled in by a logarithm; then mean 0 and deviation 1 */
    PT_SCALING_POSITIVE, /* the same, but starting from 0 */
} PtScaling;

typedef struct {
    char *name;
    PtColumnKind kind;
    uint32_t first, count; /* its features */
    bool fills, marks, logarithmic;
    double typical; /* the median, or the commonest category; it fills a gap */
    double origin, center, scale;
    GPtrArray *names; /* categories, commonest first; an ordinal's in order */
    GArray *hashes;   /* per name, the uint64_t hash of its plain form: names are redacted when stored */
    PtVocabulary *vocabulary;
} PtInput;

PtInput *pt_input_fit(const PtExamples *examples, int column, PtColumnKind kind, PtRowList rows, PtScaling scaling,
                      GError **error);
void pt_input_free(PtInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtInput, pt_input_free)

/* Finds the input's column in `table` and reads its cells as numbers. */
bool pt_input_open(const PtInput *input, const PtTable *table, PtRowList rows, PtNumbers *numbers, GError **error);

/* The most that pt_input_write writes. */
static inline uint32_t pt_input_room(const PtInput *input)
{
    return input->vocabulary ? PT_MAX_TEXT_TERMS : 4;
}

/* Writes one cell's features, in rising order, and returns how many. Only a text input reads `text`. */
uint32_t pt_input_write(const PtInput *input, double value, const char *text, uint32_t *columns, float *values);

/* Returns "`feature` is at most `threshold`" in the table's own terms, owned by the caller. */
char *pt_input_describe_test(const PtInput *input, uint32_t feature, float threshold);
/* Returns the category or the word that a feature stands for, or NULL. */
const char *pt_input_feature_name(const PtInput *input, uint32_t feature);

void pt_input_save(const PtInput *input, GByteArray *out);
/* Fails the reader for bad input. Free the result either way. */
PtInput *pt_input_load(PtReader *in);

/* For input_fit.c. */
PtInput *pt_input_new(const char *name, PtColumnKind kind);
uint64_t pt_category_hash(const char *text);
uint32_t pt_input_count_features(const PtInput *input);
double pt_input_scaled(const PtInput *input, double value);
