/* Changes in the order in which they were made, each with the moment at which its label became known. A repository
 * and a table both become one, so that the same learners and the same replay serve both. */
#pragma once

#include "changes/risk/terms.h"

#include <math.h>

#define PT_NEVER UINT32_MAX
#define PT_DAY_SECONDS 86400.0

typedef struct {
    double time;          /* seconds; never falls along the stream */
    uint32_t blamed_from; /* the first position at which it is known to have induced a defect, or PT_NEVER */
    uint32_t named_from;  /* the same, counting only what an author said outright */
    uint32_t source;      /* the commit's index, or the table's line */
    float added, changed; /* lines */
    float prior;          /* log-odds of a defect by a model that never saw this stream */
} PtStreamChange;

typedef struct {
    PtStreamChange *changes;
    float *features;      /* n_features for each change from `first_described` on */
    PtChangeTerms *terms; /* the same; NULL for a table */
    uint32_t count, n_features, first_described;
    const int8_t *monotone; /* as in PtFitOptions, or NULL */
} PtChangeStream;

void pt_change_stream_free(PtChangeStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtChangeStream, pt_change_stream_free)

static inline PtRow pt_stream_row(const PtChangeStream *stream, uint32_t position)
{
    return pt_row_dense(stream->features + (size_t)(position - stream->first_described) * stream->n_features,
                        stream->n_features);
}

static inline const PtChangeTerms *pt_stream_terms(const PtChangeStream *stream, uint32_t position)
{
    return stream->terms ? &stream->terms[position - stream->first_described] : NULL;
}

/* The weight of a defect that was only inferred, beside one that an author named. */
#define PT_INFERRED_WEIGHT 0.25F

/* The scale on which linear models read counts. */
static inline float pt_signed_log(float value)
{
    return copysignf(log1pf(fabsf(value)), value);
}

/* How many of the first `known` changes were made at least `wait` seconds before the last of them. */
uint32_t pt_stream_settled(const PtChangeStream *stream, uint32_t known, double wait);

/* The chance that a defect in the change at `position` has come to light after `known` changes. It is how far to trust
 * that a change with no blame is clean. */
float pt_stream_maturity(const PtChangeStream *stream, uint32_t known, uint32_t position);
