/* Ways to learn from classes of unequal size. Apply one to training rows only, after the split, and calibrate on rows
 * that it never touched: a model fitted to balanced rows overstates the rare class. */
#pragma once

#include "learn/learner.h"

/* All zeros is valid. */
typedef struct {
    uint64_t seed;
    unsigned threads; /* 0 for all processors; never changes the result */
    double ratio;     /* the size wanted of a smaller class, as a share of a larger one's; 0 for 1 */
} PtResampleOptions;

typedef struct {
    const char *name;
    const char *summary;
    /* Returns the rows to train on, owned by the caller. It cannot fail. */
    PtDataset *(*apply)(const PtDataset *train, const PtResampleOptions *options);
    bool changes_odds;    /* the model's probabilities need calibration afterwards */
    bool moves_threshold; /* decide by pt_balanced_choice, not by the likeliest class */
} PtResampler;

extern const PtResampler pt_resampler_none, pt_resampler_weights, pt_resampler_threshold, pt_resampler_under,
    pt_resampler_over, pt_resampler_smote, pt_resampler_sso_smote_sso;

/* NULL-terminated; the first is pt_resampler_none. */
const PtResampler *const *pt_resamplers(void);
const PtResampler *pt_resampler_find(const char *name, GError **error);

/* Threshold moving: the class whose probability most exceeds its share of the training rows. With two classes,
 * `outputs` is the one probability, and the threshold is shares[1]. */
uint32_t pt_balanced_choice(const float *outputs, const double *shares, uint32_t n_classes);
