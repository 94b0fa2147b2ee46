/* Trees are first fitted to the older settled changes and tried on the newer ones. That trial sets how much of their
 * correction is used, and the calibration. Only then are they fitted to all. */
#include "changes/risk/own.h"

#include "learn/ensemble.h"
#include "learn/metrics.h"

enum {
    WINDOW = 6000,      /* settled changes to learn from */
    MIN_PER_CLASS = 20, /* on each side of the trial */
    TRUST_STEPS = 4,
    CALIBRATION_ROUNDS = 8,
    MIN_STEP = 16,
    MAX_STEP = 1024,
};

#define TRIAL_SHARE 0.3
#define RATE_HALF_LIFE 400.0F /* changes */
#define ANCHOR_WEIGHT 40.0
#define MIN_SLOPE 0.2F /* a few labels must not turn the ranking upside down */
/* The gain in AUC that each step of trust must bring, over the square root of the trial's defects. */
#define PROOF 0.01
#define TREE_PARAMS "trees=60 learning_rate=0.08 leaves=8 min_leaf=30 l2=20 feature_share=0.3 bins=32"

uint32_t pt_own_checkpoint(uint32_t position)
{
    uint32_t step = MIN_STEP;
    while (step < MAX_STEP && step * 16 <= position)
        step *= 2;
    return position - position % step;
}

uint32_t pt_own_first_needed(const PtChangeStream *stream, uint32_t checkpoint, double wait)
{
    uint32_t settled = pt_stream_settled(stream, checkpoint, wait);
    return settled - MIN(settled, WINDOW);
}

void pt_own_model_free(PtOwnModel *model)
{
    if (!model)
        return;
    pt_classifier_free(model->trees);
    g_free(model);
}

static float correction(const PtClassifier *trees, PtRow row)
{
    return trees ? pt_ensemble_score(pt_classifier_ensemble(trees), row) : 0;
}

float pt_own_probability(const PtOwnModel *model, PtRow row, float prior)
{
    return pt_sigmoid(model->bias + model->slope * (prior + model->trust * correction(model->trees, row)));
}

/* The gradient and the information matrix of the likelihood, by bias and slope. */
typedef struct {
    double by_bias, by_slope;
    double bias_bias, bias_slope, slope_slope;
} Scoring;

/* A change is seen to be blamed with the chance `maturity` times its risk. */
static void add_evidence(Scoring *sums, const PtOwnModel *model, double margin, double blamed, double maturity,
                         double weight)
{
    double risk = pt_sigmoid((float)CLAMP(model->bias + model->slope * margin, -12, 12));
    double seen = maturity * risk;
    double gradient = weight * (blamed - seen) * (1 - risk) / (1 - seen);
    double information = weight * seen * (1 - risk) * (1 - risk) / (1 - seen);
    sums->by_bias += gradient;
    sums->by_slope += gradient * margin;
    sums->bias_bias += information;
    sums->bias_slope += information * margin;
    sums->slope_slope += information * margin * margin;
}

/* Fisher scoring. Made-up changes, on which the margins are exactly right, hold the line steady. */
void pt_own_calibrate(PtOwnModel *model, const PtChangeStream *stream, uint32_t checkpoint, uint32_t first,
                      uint32_t end, const float *margins)
{
    model->slope = 1;
    model->bias = 0;
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
        Scoring sums = {0};
        double found = 0;
        double findable = 0;
        for (uint32_t i = first; i < end; i++) {
            bool blamed = stream->changes[i].blamed_from <= checkpoint;
            double weight = exp2f(-(float)(end - i) / RATE_HALF_LIFE);
            double maturity = pt_stream_maturity(stream, checkpoint, i);
            add_evidence(&sums, model, margins[i - first], blamed, maturity, weight);
            found += weight * blamed;
            findable += weight * maturity;
        }
        for (int margin = -4; margin <= 1; margin++)
            add_evidence(&sums, model, margin, pt_sigmoid((float)margin), 1, ANCHOR_WEIGHT);
        double determinant = sums.bias_bias * sums.slope_slope - sums.bias_slope * sums.bias_slope;
        double bias_step = (sums.slope_slope * sums.by_bias - sums.bias_slope * sums.by_slope) / determinant;
        double slope_step = (sums.bias_bias * sums.by_slope - sums.bias_slope * sums.by_bias) / determinant;
        double damping = fmax(1, fabs(bias_step) + 2 * fabs(slope_step));
        model->bias += (float)(bias_step / damping);
        model->slope = fmaxf(model->slope + (float)(slope_step / damping), MIN_SLOPE);
        model->defect_rate = findable > 0 ? (float)fmin(found / findable, 1) : NAN;
    }
}

static bool has_both_classes(const PtChangeStream *stream, uint32_t checkpoint, uint32_t first, uint32_t end)
{
    uint32_t blamed = 0;
    for (uint32_t i = first; i < end; i++)
        blamed += stream->changes[i].blamed_from <= checkpoint;
    return MIN(blamed, end - first - blamed) >= MIN_PER_CLASS;
}

/* The prior rides along as a last column, so that a resampler carries it over to the rows that it makes. */
static PtDataset *training_rows(const PtChangeStream *stream, uint32_t checkpoint, uint32_t first, uint32_t end,
                                const PtRiskRecipe *recipe)
{
    g_autofree float *values = g_new(float, stream->n_features + 1);
    g_autoptr(PtDataset) rows = pt_dataset_new_dense(stream->n_features + 1);
    pt_dataset_reserve(rows, end - first);
    for (uint32_t i = first; i < end; i++) {
        bool blamed = stream->changes[i].blamed_from <= checkpoint;
        memcpy(values, pt_stream_row(stream, i).values, stream->n_features * sizeof *values);
        values[stream->n_features] = stream->changes[i].prior;
        pt_dataset_add(rows, pt_row_dense(values, rows->n_features), blamed,
                       blamed ? 1 : pt_stream_maturity(stream, checkpoint, i));
    }
    if (!recipe->resampler)
        return g_steal_pointer(&rows);
    return recipe->resampler->apply(rows, &(PtResampleOptions){.seed = recipe->seed, .threads = recipe->threads});
}

static PtClassifier *fit_trees(const PtChangeStream *stream, uint32_t checkpoint, uint32_t first, uint32_t end,
                               const PtRiskRecipe *recipe)
{
    g_autoptr(PtDataset) with_priors = training_rows(stream, checkpoint, first, end, recipe);
    g_autoptr(PtDataset) rows = pt_dataset_new_dense(stream->n_features);
    g_autofree float *margins = g_new0(float, with_priors->n_rows + 1);
    pt_dataset_reserve(rows, with_priors->n_rows);
    for (size_t i = 0; i < with_priors->n_rows; i++) {
        const float *values = pt_dataset_row(with_priors, i).values;
        pt_dataset_add(rows, pt_row_dense(values, stream->n_features), with_priors->labels[i], with_priors->weights[i]);
        margins[i] = values[stream->n_features];
    }
    /* Levels the priors with this history's rate, so that the trees spend nothing on it. */
    float shift = 0;
    for (int round = 0; round < 8; round++) {
        double gap = 0;
        double curvature = 1;
        for (size_t i = 0; i < rows->n_rows; i++) {
            double expected = pt_sigmoid(margins[i] + shift);
            gap += rows->weights[i] * (rows->labels[i] - expected);
            curvature += rows->weights[i] * expected * (1 - expected);
        }
        shift += (float)CLAMP(gap / curvature, -1, 1);
    }
    for (size_t i = 0; i < rows->n_rows; i++)
        margins[i] += shift;
    PtFitOptions options = {.params = TREE_PARAMS,
                            .seed = recipe->seed,
                            .threads = recipe->threads,
                            .monotone = stream->monotone,
                            .initial_margins = margins};
    return pt_classifier_fit(&pt_learner_boosting, rows, &options, NULL);
}

/* Returns the share of the correction that ranks the changes from `first` up to `end` best, and adds it to their
 * `margins`. */
static float try_trees(const PtClassifier *trees, const PtChangeStream *stream, uint32_t checkpoint, uint32_t first,
                       uint32_t end, float *margins)
{
    uint32_t count = end - first;
    g_autofree float *corrections = g_new(float, count);
    g_autofree float *scores = g_new(float, count);
    g_autofree uint32_t *labels = g_new(uint32_t, count);
    double defects = 0;
    for (uint32_t i = 0; i < count; i++) {
        corrections[i] = correction(trees, pt_stream_row(stream, first + i));
        labels[i] = stream->changes[first + i].blamed_from <= checkpoint;
        defects += labels[i];
    }
    float best_trust = 0;
    double best = 0;
    for (int step = 0; step <= TRUST_STEPS; step++) {
        float trust = (float)step / TRUST_STEPS;
        for (uint32_t i = 0; i < count; i++)
            scores[i] = margins[i] + trust * corrections[i];
        double merit = pt_roc_auc((PtScored){scores, labels, NULL, count}) - step * PROOF / sqrt(defects);
        if (merit > best) {
            best = merit;
            best_trust = trust;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        margins[i] += best_trust * corrections[i];
    return best_trust;
}

PtOwnModel *pt_own_model_fit(const PtChangeStream *stream, uint32_t checkpoint, const PtRiskRecipe *recipe)
{
    PtOwnModel *model = g_new(PtOwnModel, 1);
    *model = (PtOwnModel){.slope = 1, .defect_rate = NAN};
    uint32_t first = pt_own_first_needed(stream, checkpoint, recipe->wait);
    uint32_t end = pt_stream_settled(stream, checkpoint, recipe->wait);
    if (recipe->learner == PT_RISK_LEARNER_BUILT_IN || end == first)
        return model;
    model->n_settled = end - first;
    uint32_t trial = end - (uint32_t)(TRIAL_SHARE * (end - first));
    g_autofree float *margins = g_new(float, end - first);
    for (uint32_t i = first; i < end; i++)
        margins[i - first] = stream->changes[i].prior;
    if (has_both_classes(stream, checkpoint, first, trial) && has_both_classes(stream, checkpoint, trial, end)) {
        g_autoptr(PtClassifier) older = fit_trees(stream, checkpoint, first, trial, recipe);
        model->trust = try_trees(older, stream, checkpoint, trial, end, margins + (trial - first));
    }
    if (model->trust > 0)
        model->trees = fit_trees(stream, checkpoint, first, end, recipe);
    uint32_t unseen = model->trust > 0 ? trial : first;
    pt_own_calibrate(model, stream, checkpoint, unseen, end, margins + (unseen - first));
    return model;
}

void pt_own_model_save(const PtOwnModel *model, GByteArray *out)
{
    pt_put_f32(out, model->trust);
    pt_put_f32(out, model->slope);
    pt_put_f32(out, model->bias);
    pt_put_f32(out, model->defect_rate);
    pt_put_u32(out, model->n_settled);
    pt_put_u8(out, model->trees != NULL);
    if (model->trees)
        pt_classifier_save(model->trees, out);
}

PtOwnModel *pt_own_model_load(PtReader *in, uint32_t n_features)
{
    g_autoptr(PtOwnModel) model = g_new0(PtOwnModel, 1);
    model->trust = pt_get_f32(in);
    model->slope = pt_get_f32(in);
    model->bias = pt_get_f32(in);
    model->defect_rate = pt_get_f32(in);
    model->n_settled = pt_get_u32(in);
    if (pt_get_u8(in)) {
        model->trees = pt_classifier_load(in, NULL);
        if (!model->trees || model->trees->n_features != n_features || !pt_classifier_ensemble(model->trees))
            return NULL;
    }
    return in->failed || !isfinite(model->trust + model->slope + model->bias) ? NULL : g_steal_pointer(&model);
}
