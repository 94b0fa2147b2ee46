/* A history's own model: trees and terms that correct the prior as far as they prove better, and a calibration to its
 * rate of defects. It depends only on the changes before a checkpoint, so live use and a replay fit the very same one.
 */
#pragma once

#include "changes/risk/stream.h"
#include "learn/resample.h"

typedef enum {
    PT_RISK_LEARNER_AUTO,     /* the own model */
    PT_RISK_LEARNER_BUILT_IN, /* the prior as it is */
    PT_RISK_LEARNER_OOB,
    PT_RISK_LEARNER_UOB,
    PT_RISK_LEARNER_ORB,
} PtRiskLearner;

/* In the order of PtRiskLearner. */
#define PT_RISK_LEARNER_NAMES "auto|built-in|oob|uob|orb"
#define PT_RISK_WAIT_DAYS 90

typedef struct {
    PtRiskLearner learner;
    const PtResampler *resampler; /* for the own model's trees; or NULL */
    double wait;                  /* seconds before a change with no blame counts as clean */
    uint64_t seed;
    unsigned threads;
} PtRiskRecipe;

/* margin = bias + slope * (prior + terms_trust * the terms' margin + trees_trust * the trees' score) */
typedef struct {
    PtLinear *terms; /* each is NULL where its trust is 0 */
    PtClassifier *trees;
    float terms_trust, trees_trust, slope, bias;
    float defect_rate; /* decayed, among the settled changes; NAN with none */
    uint32_t n_settled;
} PtOwnModel;

/* The latest position, at most `position`, at which the model is fitted anew. */
uint32_t pt_own_checkpoint(uint32_t position);
/* The first change whose features and prior a fit at `checkpoint` reads. */
uint32_t pt_own_first_needed(const PtChangeStream *stream, uint32_t checkpoint, double wait);

PtOwnModel *pt_own_model_fit(const PtChangeStream *stream, uint32_t checkpoint, const PtRiskRecipe *recipe);
void pt_own_model_free(PtOwnModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtOwnModel, pt_own_model_free)

float pt_own_probability(const PtOwnModel *model, PtRow row, const PtChangeTerms *terms, float prior);

/* How much of the corrections is used, from 0 to 1. */
static inline float pt_own_share(const PtOwnModel *model)
{
    return fmaxf(model->terms_trust, model->trees_trust);
}

/* Sets the slope and the bias so that `margins`, one for each settled change from `first` up to `end`, give the rate
 * of defects known at `checkpoint`. With little evidence they stay near 1 and 0. */
void pt_own_calibrate(PtOwnModel *model, const PtChangeStream *stream, uint32_t checkpoint, uint32_t first,
                      uint32_t end, const float *margins);

void pt_own_model_save(const PtOwnModel *model, GByteArray *out);
/* Gives NULL for bad input. */
PtOwnModel *pt_own_model_load(PtReader *in, uint32_t n_features);
