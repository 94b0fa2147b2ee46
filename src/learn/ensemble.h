/* A sum of trees: the state of the decision tree, the random forest and gradient boosting.
 * Boosting settings: trees, learning_rate, leaves, depth, min_leaf, min_hessian, l2, min_gain, max_step, bins,
 * row_share, feature_share, patience. */
#pragma once

#include "learn/learner.h"
#include "learn/tree.h"

typedef struct {
    bool boosted; /* the score is log-odds, base + the sum of leaves; otherwise a probability, their mean */
    float base;   /* 0 after a fit with initial margins: add the row's own to the score */
    PtTree *trees;
    uint32_t n_trees;
} PtEnsemble;

PtEnsemble *pt_ensemble_new(bool boosted, float base);
void pt_ensemble_free(PtEnsemble *ensemble);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtEnsemble, pt_ensemble_free)

/* Takes over the tree's nodes. */
void pt_ensemble_add(PtEnsemble *ensemble, PtTree tree);
void pt_ensemble_truncate(PtEnsemble *ensemble, uint32_t n_trees);

/* Lends the trees of a two-class tree model, or gives NULL for any other. */
const PtEnsemble *pt_classifier_ensemble(const PtClassifier *model);

float pt_ensemble_score(const PtEnsemble *ensemble, PtRow row);
/* The same numbers for every row, many times faster. */
void pt_ensemble_score_batch(const PtEnsemble *ensemble, const PtDataset *data, unsigned threads, float *scores);

/* The score of a row whose leaves add up to `sum`, counting from `base`. */
static inline float pt_ensemble_score_of_sum(const PtEnsemble *ensemble, float sum)
{
    return ensemble->boosted || ensemble->n_trees == 0 ? sum : sum / (float)ensemble->n_trees;
}

float pt_ensemble_probability(const PtEnsemble *ensemble, float score);

/* The parts of PtLearner that the three learners share. */
void pt_ensemble_predict(const void *state, PtRow row, float *outputs);
void pt_ensemble_predict_batch(const void *state, const PtDataset *data, unsigned threads, float *outputs);
float pt_ensemble_contributions(const void *state, PtRow row, uint32_t label, float *contributions);
void pt_ensemble_importances(const void *state, double *importances);
void pt_ensemble_save(const void *state, GByteArray *out);
void *pt_ensemble_load(PtReader *in, uint32_t n_features, uint32_t n_classes);
void pt_ensemble_destroy(void *state);
