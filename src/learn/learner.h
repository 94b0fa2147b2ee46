/* The one interface to every learner.
 *
 *     PtFitOptions options = {.params = "trees=300 leaves=15", .seed = 1};
 *     g_autoptr(PtClassifier) model = pt_classifier_fit(&pt_learner_boosting, train, &options, error);
 *     float p = pt_classifier_probability(model, pt_row_dense(features, n_features));
 *
 * A prediction has pt_output_count() numbers: for two classes the probability of class 1, else one per class. */
#pragma once

#include "base/bytes.h"
#include "learn/dataset.h"
#include "learn/params.h"
#include "learn/tree.h"

#include <math.h>

#define PT_MAX_CLASSES 1000U
#define PT_MAX_ROWS 100000000U

static inline uint32_t pt_output_count(uint32_t n_classes)
{
    return n_classes == 2 ? 1 : n_classes;
}

static inline float pt_sigmoid(float margin)
{
    return 1 / (1 + expf(-margin));
}

/* All zeros is valid. A learner ignores what it has no use for. */
typedef struct {
    const char *params; /* "name=value" settings over the learner's defaults */
    uint64_t seed;
    unsigned threads;             /* 0 for all processors; never changes the result */
    const PtDataset *validation;  /* boosting stops when its loss on these rows stops falling */
    const int8_t *monotone;       /* trees: per feature, +1 or -1 if class 1 may only grow or shrink with it */
    const float *initial_margins; /* boosting, two classes: log-odds per row to learn corrections to; no `validation` */
    /* Boosting, two classes: a loss in place of the logistic one. Fills each row's first and second derivative at its
     * score, which row weights then scale. Read the model with pt_ensemble_score. Turns early stopping off. */
    void (*gradients)(const float *scores, float *gradients, float *hessians, size_t count, void *data);
    void *gradients_data;
    /* Boosting, two classes: sees each new tree and every training row's leaf in it, and may then change the rows'
     * weights for the next. */
    void (*reweigh)(const PtTree *tree, const uint32_t *leaves, void *data);
    void *reweigh_data;
    void (*progress)(double fraction, void *data); /* called on the fitting thread */
    void *progress_data;
} PtFitOptions;

static inline void pt_fit_report(const PtFitOptions *options, double fraction)
{
    if (options->progress)
        options->progress(fraction, options->progress_data);
}

/* One constant instance per learner. All but `fit`, `load` and `free` are thread-safe. */
typedef struct {
    const char *name;
    const char *summary;
    const PtParamSpec *params;
    bool multiclass; /* otherwise it only ever sees two classes, and more are fitted one against the rest */

    void *(*fit)(const PtDataset *train, const PtParams *params, const PtFitOptions *options, GError **error);
    void (*predict)(const void *state, PtRow row, float *outputs);
    /* Optional: a faster way to the same numbers. */
    void (*predict_batch)(const void *state, const PtDataset *data, unsigned threads, float *outputs);
    /* Optional: adds each feature's push toward `label` to `contributions`, and returns the score before any. */
    float (*contributions)(const void *state, PtRow row, uint32_t label, float *contributions);
    /* Optional: adds each feature's importance, on any scale. */
    void (*importances)(const void *state, double *importances);
    void (*save)(const void *state, GByteArray *out);
    /* Returns NULL for bad input. It must check every index that it reads. */
    void *(*load)(PtReader *in, uint32_t n_features, uint32_t n_classes);
    void (*free)(void *state);
} PtLearner;

/* The state of these three is a PtEnsemble (learn/ensemble.h). */
extern const PtLearner pt_learner_tree, pt_learner_forest, pt_learner_boosting;
/* The state of these three is a PtLinear (learn/linear.h). */
extern const PtLearner pt_learner_logistic, pt_learner_linear_svm, pt_learner_perceptron;
extern const PtLearner pt_learner_rbf_svm, pt_learner_poly_svm, pt_learner_gaussian_nb, pt_learner_multinomial_nb,
    pt_learner_knn, pt_learner_mlp, pt_learner_vote;
/* The default for users' tables; its state is a PtBlend (learn/blend/blend.h). */
extern const PtLearner pt_learner_blend;

/* NULL-terminated. */
const PtLearner *const *pt_learners(void);
const PtLearner *pt_learner_find(const char *name, GError **error);

/* Another learner's model behind a projection. Only subspace alignment (learn/transfer) makes one. */
extern const PtLearner pt_learner_subspace;
/* Finds that one too, for reading a saved model. NULL for an unknown name. */
const PtLearner *pt_learner_of_stored(const char *name);

/* A fitted model. Read its fields freely. */
typedef struct {
    const PtLearner *learner;
    uint32_t n_features, n_classes;
    uint32_t n_states; /* 1, or n_classes when each class was fitted against the rest */
    void **states;
} PtClassifier;

/* The limits that pt_classifier_fit checks, for a caller with costly work to do before it. */
bool pt_learner_accepts_rows(const PtDataset *train, GError **error);

PtClassifier *pt_classifier_fit(const PtLearner *learner, const PtDataset *train, const PtFitOptions *options,
                                GError **error);
/* A two-class model that takes over a state made by other means, such as an edited ensemble. */
PtClassifier *pt_classifier_new_take(const PtLearner *learner, void *state, uint32_t n_features);
void pt_classifier_free(PtClassifier *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtClassifier, pt_classifier_free)

/* A dense row must have the model's n_features: check that number after loading. These two allocate nothing for
 * tree and linear models. */
void pt_classifier_predict(const PtClassifier *model, PtRow row, float *outputs);
float pt_classifier_probability(const PtClassifier *model, PtRow row); /* of class 1, in a two-class model */

/* Returns n_rows x pt_output_count() numbers, owned by the caller. */
float *pt_classifier_predict_batch(const PtClassifier *model, const PtDataset *data, unsigned threads);

/* Fills n_features pushes toward `label` and returns the score before any. They sum to the row's score: log-odds for
 * boosting and linear models, a probability for trees and forests. All zero if the learner cannot tell. */
float pt_classifier_contributions(const PtClassifier *model, PtRow row, uint32_t label, float *contributions);

/* Returns n_features shares that sum to 1 (or are all zero), owned by the caller. */
double *pt_classifier_importances(const PtClassifier *model);

void pt_classifier_save(const PtClassifier *model, GByteArray *out);
PtClassifier *pt_classifier_load(PtReader *in, GError **error);
