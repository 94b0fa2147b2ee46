/* A linear model: the state of logistic regression, the linear SVM and the averaged perceptron.
 * Settings: l1 and l2 (penalties on the summed loss; l2 = 1/C), min_count, iterations, tolerance, compact. */
#pragma once

#include "learn/learner.h"

typedef struct {
    uint32_t n_features;
    float bias;
    float *weights; /* one per feature */
} PtLinear;

PtLinear *pt_linear_new(uint32_t n_features);
void pt_linear_free(PtLinear *linear);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtLinear, pt_linear_free)

/* Lends the weights of a two-class linear model, or gives NULL for any other. */
const PtLinear *pt_classifier_linear(const PtClassifier *model);

/* Log-odds for logistic regression. A missing value counts as 0. Sparse columns may repeat, in any order. */
float pt_linear_margin(const PtLinear *linear, PtRow row);

/* The sum of the weights at `columns`, without the bias: the hot loop for hashed text. */
float pt_linear_sum(const PtLinear *linear, const uint32_t *columns, size_t count);

/* Rounds the weights to 16 bits, within 0.4%, which halves their size on disk. */
void pt_linear_compact(PtLinear *linear);

/* The parts of PtLearner that the three learners share. */
void pt_linear_predict(const void *state, PtRow row, float *outputs);
float pt_linear_contributions(const void *state, PtRow row, uint32_t label, float *contributions);
void pt_linear_importances(const void *state, double *importances);
void pt_linear_save(const void *state, GByteArray *out);
void *pt_linear_load(PtReader *in, uint32_t n_features, uint32_t n_classes);
void pt_linear_destroy(void *state);
