/* The rows as each half of a blend sees them. Private to learn/blend.
 *
 * A measure is a feature that is more than a flag or a word's weight. The linear half sees its logarithm in its own
 * place, and its rank after all the features. The trees see chosen features as they are, then contrasts: how far apart
 * two correlated measures rank, as in "many lines for so few files". A tree would need many splits to draw that. */
#pragma once

#include "base/bytes.h"
#include "learn/linear.h"

enum {
    PT_MEASURE_KNOTS = 33,
    PT_MAX_CONTRASTS = 48,
    PT_MAX_CONTRASTED = 64, /* only the first measures are compared */
    PT_MAX_TREE_FEATURES = 1024,
    PT_MAX_TREE_COLUMNS = PT_MAX_TREE_FEATURES + PT_MAX_CONTRASTS,
};

typedef struct {
    uint32_t feature;
    uint32_t n_knots;
    float knots[PT_MEASURE_KNOTS], ranks[PT_MEASURE_KNOTS]; /* rising; the ranks are standardised */
    float log_mean, log_scale;
} PtMeasure;

typedef struct {
    uint32_t first, second; /* measures */
    bool opposed;           /* they are added, as one falls when the other rises */
} PtContrast;

typedef struct {
    uint32_t n_features;
    GArray *measures;      /* of PtMeasure, by rising feature */
    GArray *contrasts;     /* of PtContrast */
    GArray *tree_features; /* of uint32_t, rising */
} PtViews;

/* Finds the measures and contrasts. The trees see nothing until pt_views_choose. */
PtViews *pt_views_new(const PtDataset *train);
PtViews *pt_views_new_empty(uint32_t n_features);
void pt_views_free(PtViews *views);

/* Gives the trees the measures and, of the other features, as many as fit; first those that `linear` leans on. */
void pt_views_choose(PtViews *views, const PtDataset *train, const PtLinear *linear);

static inline uint32_t pt_views_linear_width(const PtViews *views)
{
    return views->n_features + views->measures->len;
}

static inline uint32_t pt_views_tree_width(const PtViews *views)
{
    return views->tree_features->len + views->contrasts->len;
}

/* Both keep the labels and weights. */
PtDataset *pt_views_for_linear(const PtViews *views, const PtDataset *data);
PtDataset *pt_views_for_trees(const PtViews *views, const PtDataset *data, unsigned threads);

/* Fills pt_views_tree_width() values. */
void pt_views_tree_row(const PtViews *views, PtRow row, float *values);
/* The linear half's log-odds for an original row. Adds `scale` times each feature's part to `parts`, unless NULL. */
float pt_views_linear_margin(const PtViews *views, const PtLinear *linear, PtRow row, float scale, float *parts);
/* The features behind a column of the trees: twice the same, or the two of a contrast. */
void pt_views_tree_sources(const PtViews *views, uint32_t column, uint32_t features[2]);

void pt_views_save(const PtViews *views, GByteArray *out);
/* Fails the reader for bad input. Free the result either way. */
PtViews *pt_views_load(PtReader *in, uint32_t n_features);

float pt_measure_rank(const PtMeasure *measure, float value);
float pt_measure_logarithm(const PtMeasure *measure, float value);
