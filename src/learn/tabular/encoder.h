/* Turns a table's columns into features, in a way that is fitted on training rows and then never changes. */
#pragma once

#include "learn/dataset.h"
#include "learn/tabular/input.h"

typedef struct {
    GPtrArray *inputs; /* of PtInput; their features follow each other */
    uint32_t n_features;
    bool sparse;
    char *identifier; /* the first column that was left out as one, or NULL */
    GPtrArray *notes; /* after a fit: what was left out and why, as sentences */
} PtEncoder;

PtEncoder *pt_encoder_fit(const PtExamples *examples, PtRowList rows, PtScaling scaling, GError **error);
void pt_encoder_free(PtEncoder *encoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtEncoder, pt_encoder_free)

static inline const PtInput *pt_encoder_input(const PtEncoder *encoder, unsigned index)
{
    return encoder->inputs->pdata[index];
}

/* The index of the input that a feature comes from. */
unsigned pt_encoder_input_of(const PtEncoder *encoder, uint32_t feature);

/* Returns the encoded rows, with labels 0. It fails if a column is absent or holds a value of another type. */
PtDataset *pt_encoder_apply(const PtEncoder *encoder, const PtTable *table, PtRowList rows, unsigned threads,
                            GError **error);

/* Returns `data`, which an encoder made, with the features of one input taken from `donor`: row r gets those of
 * donor row `donor_rows[r]`, or of row 0 for NULL. */
PtDataset *pt_encoder_splice(const PtInput *input, const PtDataset *data, const PtDataset *donor,
                             const uint32_t *donor_rows);
/* One row in which every input has its typical value, and every text is empty. */
PtDataset *pt_encoder_typical_row(const PtEncoder *encoder);

void pt_encoder_save(const PtEncoder *encoder, GByteArray *out);
/* Fails the reader for bad input. Free the result either way. */
PtEncoder *pt_encoder_load(PtReader *in);
