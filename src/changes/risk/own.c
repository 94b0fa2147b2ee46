/* The corrections are first fitted to the older settled changes and tried on the newer ones. That trial sets how much
 * of each is used, and the calibration. Only then are they fitted to all. */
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

#define TRIAL_SHARE 0.4
#define RATE_HALF_LIFE 400.0F /* changes */
#define ANCHOR_WEIGHT 60.0
#define MIN_SLOPE 0.2F /* a few labels must not turn the ranking upside down */
#define AMPLE_NAMED_SHARE 0.3
#define TREE_PARAMS "trees=60 learning_rate=0.06 leaves=6 min_leaf=50 l2=30 feature_share=0.3 bins=32 random_cuts=1"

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
    pt_linear_free(model->terms);
    pt_classifier_free(model->trees);
    g_free(model);
}

static float trees_score(const PtClassifier *trees, PtRow row)
{
    return trees ? pt_ensemble_score(pt_classifier_ensemble(trees), row) : 0;
}

float pt_own_probability(const PtOwnModel *model, PtRow row, const PtChangeTerms *terms, float prior)
{
    float margin = prior + model->trees_trust * trees_score(model->trees, row) +
                   (model->terms ? model->terms_trust * pt_terms_margin(model->terms, terms) : 0);
    return pt_sigmoid(model->bias + model->slope * margin);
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

/* Settled changes, with their labels as known at the checkpoint. */
typedef struct {
    const PtChangeStream *stream;
    uint32_t checkpoint, first, end;
} Span;

static bool has_both_classes(Span span)
{
    uint32_t blamed = 0;
    for (uint32_t i = span.first; i < span.end; i++)
        blamed += span.stream->changes[i].blamed_from <= span.checkpoint;
    return MIN(blamed, span.end - span.first - blamed) >= MIN_PER_CLASS;
}

/* Inferred blame is often wrong, so it counts the less the more often authors name the faulty commit themselves. */
static float inferred_weight(Span span)
{
    double blamed = 0;
    double named = 0;
    for (uint32_t i = span.first; i < span.end; i++) {
        blamed += span.stream->changes[i].blamed_from <= span.checkpoint;
        named += span.stream->changes[i].named_from <= span.checkpoint;
    }
    return fmaxf(1 - (float)(pt_ratio(named, blamed) / AMPLE_NAMED_SHARE), PT_INFERRED_WEIGHT);
}

/* The prior rides along as a last column, so that a resampler carries it over to the rows that it makes. */
static PtDataset *rows_of(Span span)
{
    const PtChangeStream *stream = span.stream;
    float inferred = inferred_weight(span);
    g_autofree float *values = g_new(float, stream->n_features + 1);
    PtDataset *rows = pt_dataset_new_dense(stream->n_features + 1);
    pt_dataset_reserve(rows, span.end - span.first);
    for (uint32_t i = span.first; i < span.end; i++) {
        const PtStreamChange *change = &stream->changes[i];
        bool blamed = change->blamed_from <= span.checkpoint;
        float weight = change->named_from <= span.checkpoint ? 1 : inferred;
        memcpy(values, pt_stream_row(stream, i).values, stream->n_features * sizeof *values);
        values[stream->n_features] = change->prior;
        pt_dataset_add(rows, pt_row_dense(values, rows->n_features), blamed,
                       blamed ? weight : pt_stream_maturity(stream, span.checkpoint, i));
    }
    return rows;
}

static float prior_of(const PtDataset *rows, size_t row)
{
    return pt_dataset_row(rows, row).values[rows->n_features - 1];
}

/* Returns the priors, shifted to these rows' rate of defects so that a correction spends nothing on that. */
static float *levelled_priors(const PtDataset *rows)
{
    float shift = 0;
    for (int round = 0; round < CALIBRATION_ROUNDS; round++) {
        double gap = 0;
        double curvature = 1;
        for (size_t i = 0; i < rows->n_rows; i++) {
            double expected = pt_sigmoid(prior_of(rows, i) + shift);
            gap += rows->weights[i] * (rows->labels[i] - expected);
            curvature += rows->weights[i] * expected * (1 - expected);
        }
        shift += (float)CLAMP(gap / curvature, -1, 1);
    }
    float *margins = g_new0(float, rows->n_rows + 1);
    for (size_t i = 0; i < rows->n_rows; i++)
        margins[i] = prior_of(rows, i) + shift;
    return margins;
}

static PtLinear *fit_terms(Span span, const PtDataset *rows)
{
    g_autofree float *margins = levelled_priors(rows);
    return pt_terms_fit(pt_stream_terms(span.stream, span.first), margins, rows);
}

static PtClassifier *fit_trees(Span span, const PtDataset *rows, const PtRiskRecipe *recipe)
{
    PtResampleOptions balancing = {.seed = recipe->seed, .threads = recipe->threads};
    g_autoptr(PtDataset) balanced = recipe->resampler ? recipe->resampler->apply(rows, &balancing) : NULL;
    rows = balanced ? balanced : rows;
    g_autofree float *margins = levelled_priors(rows);
    g_autoptr(PtDataset) features = pt_dataset_new_dense(span.stream->n_features);
    pt_dataset_reserve(features, rows->n_rows);
    for (size_t i = 0; i < rows->n_rows; i++)
        pt_dataset_add(features, pt_row_dense(pt_dataset_row(rows, i).values, features->n_features), rows->labels[i],
                       rows->weights[i]);
    PtFitOptions options = {.params = TREE_PARAMS,
                            .seed = recipe->seed,
                            .threads = recipe->threads,
                            .monotone = span.stream->monotone,
                            .initial_margins = margins};
    return pt_classifier_fit(&pt_learner_boosting, features, &options, NULL);
}

/* Returns the share of the corrections that ranks the `trial` rows best, and adds it to their `margins`. */
static float try_corrections(const PtDataset *trial, const float *corrections, float *margins)
{
    g_autofree float *scores = g_new0(float, trial->n_rows);
    float best_trust = 0;
    double best = 0;
    for (int step = 0; step <= TRUST_STEPS; step++) {
        float trust = (float)step / TRUST_STEPS;
        for (size_t i = 0; i < trial->n_rows; i++)
            scores[i] = margins[i] + trust * corrections[i];
        double auc = pt_roc_auc((PtScored){scores, trial->labels, trial->weights, trial->n_rows});
        if (auc > best) {
            best = auc;
            best_trust = trust;
        }
    }
    for (size_t i = 0; i < trial->n_rows; i++)
        margins[i] += best_trust * corrections[i];
    return best_trust;
}

/* Sets both trusts. `margins` are the priors of the `newer` changes, and gain the corrections that are trusted. */
static void hold_trial(PtOwnModel *model, Span older, Span newer, const PtRiskRecipe *recipe, float *margins)
{
    const PtChangeStream *stream = older.stream;
    g_autoptr(PtDataset) training = rows_of(older);
    g_autoptr(PtDataset) trial = rows_of(newer);
    g_autofree float *corrections = g_new0(float, trial->n_rows);
    if (stream->terms) {
        g_autoptr(PtLinear) terms = fit_terms(older, training);
        for (uint32_t i = 0; i < trial->n_rows; i++)
            corrections[i] = pt_terms_margin(terms, pt_stream_terms(stream, newer.first + i));
        model->terms_trust = try_corrections(trial, corrections, margins);
    }
    g_autoptr(PtClassifier) trees = fit_trees(older, training, recipe);
    for (uint32_t i = 0; i < trial->n_rows; i++)
        corrections[i] = trees_score(trees, pt_stream_row(stream, newer.first + i));
    model->trees_trust = try_corrections(trial, corrections, margins);
}

PtOwnModel *pt_own_model_fit(const PtChangeStream *stream, uint32_t checkpoint, const PtRiskRecipe *recipe)
{
    PtOwnModel *model = g_new(PtOwnModel, 1);
    *model = (PtOwnModel){.slope = 1, .defect_rate = NAN};
    Span all = {stream, checkpoint, pt_own_first_needed(stream, checkpoint, recipe->wait),
                pt_stream_settled(stream, checkpoint, recipe->wait)};
    if (recipe->learner == PT_RISK_LEARNER_BUILT_IN || all.end == all.first)
        return model;
    model->n_settled = all.end - all.first;
    Span older = all;
    Span newer = all;
    older.end = newer.first = all.end - (uint32_t)(TRIAL_SHARE * model->n_settled);
    g_autofree float *margins = g_new0(float, model->n_settled);
    for (uint32_t i = all.first; i < all.end; i++)
        margins[i - all.first] = stream->changes[i].prior;
    if (has_both_classes(older) && has_both_classes(newer))
        hold_trial(model, older, newer, recipe, margins + (newer.first - all.first));
    uint32_t unseen = all.first;
    if (pt_own_share(model) > 0) {
        g_autoptr(PtDataset) rows = rows_of(all);
        model->terms = model->terms_trust > 0 ? fit_terms(all, rows) : NULL;
        model->trees = model->trees_trust > 0 ? fit_trees(all, rows, recipe) : NULL;
        unseen = newer.first;
    }
    pt_own_calibrate(model, stream, checkpoint, unseen, all.end, margins + (unseen - all.first));
    return model;
}

void pt_own_model_save(const PtOwnModel *model, GByteArray *out)
{
    pt_put_f32(out, model->terms_trust);
    pt_put_f32(out, model->trees_trust);
    pt_put_f32(out, model->slope);
    pt_put_f32(out, model->bias);
    pt_put_f32(out, model->defect_rate);
    pt_put_u32(out, model->n_settled);
    if (model->terms_trust > 0)
        pt_linear_save(model->terms, out);
    pt_put_u8(out, model->trees != NULL);
    if (model->trees)
        pt_classifier_save(model->trees, out);
}

PtOwnModel *pt_own_model_load(PtReader *in, uint32_t n_features)
{
    g_autoptr(PtOwnModel) model = g_new0(PtOwnModel, 1);
    model->terms_trust = pt_get_f32(in);
    model->trees_trust = pt_get_f32(in);
    model->slope = pt_get_f32(in);
    model->bias = pt_get_f32(in);
    model->defect_rate = pt_get_f32(in);
    model->n_settled = pt_get_u32(in);
    if (model->terms_trust > 0 && !(model->terms = pt_linear_load(in, 1U << PT_TERM_BITS, 2)))
        return NULL;
    if (pt_get_u8(in)) {
        model->trees = pt_classifier_load(in, NULL);
        if (!model->trees || model->trees->n_features != n_features || !pt_classifier_ensemble(model->trees))
            return NULL;
    }
    return in->failed || !isfinite(model->terms_trust + model->trees_trust + model->slope + model->bias)
               ? NULL
               : g_steal_pointer(&model);
}
