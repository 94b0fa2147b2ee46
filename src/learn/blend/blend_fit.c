/* Fits a blend. A trial on four fifths of the rows settles the linear penalty, the number of trees and the share of
 * each half; then both halves learn from all rows, the trees in smaller steps. Random cuts and the linear half keep the
 * model smooth, which is what lasts when later rows drift. A very large table of numbers gains nothing from either, and
 * gets plain boosting. */
#include "learn/blend/blend.h"
#include "learn/metrics.h"

enum {
    HELD_OUT_EVERY = 5,
    FEWEST_HELD_OUT = 4, /* of each class */
    MOST_TRIAL_TREES = 600,
    FINE_ROWS = 30000,
    MANY_ROWS = 200000,
    SHARE_STEPS = 10,
    MOST_EVIDENCE = 400, /* held-out rows are more like the training rows than later ones will be */
};

#define TRIAL_RATE 0.15
#define FINAL_RATE 0.05
#define SPARSE_PENALTY 0.5 /* suits rows of unit length; a search would cost several times the rest */

typedef struct {
    double trees, leaves, l2, tree_share; /* as in the settings */
} Plan;

/* More rows bear longer steps, and would otherwise call for ever more trees. */
static double stride_for(const PtDataset *train)
{
    return pt_dataset_is_sparse(train) ? 1 : CLAMP(sqrt((double)train->n_rows / FINE_ROWS), 1, 2);
}

typedef struct {
    const PtFitOptions *options;
    double from, to;
} Stage;

static void report_stage(double fraction, void *data)
{
    const Stage *stage = data;
    pt_fit_report(stage->options, stage->from + fraction * (stage->to - stage->from));
}

/* The rows have been checked and the settings are ours, so the learner cannot fail. */
static void *fit_part(const PtLearner *learner, const PtDataset *train, const PtDataset *validation,
                      const char *settings, Stage stage)
{
    PtFitOptions options = {.seed = stage.options->seed,
                            .threads = stage.options->threads,
                            .validation = validation,
                            .progress = report_stage,
                            .progress_data = &stage};
    PtParams params = pt_params_defaults(learner->params);
    if (!pt_params_parse(&params, settings, NULL))
        g_assert_not_reached();
    return learner->fit(train, &params, &options, NULL);
}

static PtLinear *fit_linear(const PtDataset *train, double l2, Stage stage)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *settings = g_strconcat("l2=", g_ascii_dtostr(number, sizeof number, l2), NULL);
    return fit_part(&pt_learner_logistic, train, NULL, settings, stage);
}

static PtEnsemble *fit_trees(const PtDataset *train, const PtDataset *validation, Plan plan, double rate, Stage stage)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *settings = g_strdup_printf(
        "random_cuts=1 bins=64 feature_share=%s trees=%.0f leaves=%.0f learning_rate=%s min_leaf=%zu l2=%zu",
        train->n_features > 8 ? "0.5" : "1", plan.trees, plan.leaves, g_ascii_dtostr(number, sizeof number, rate),
        CLAMP(train->n_rows / 100, 2, 50), CLAMP(train->n_rows / 300, 1, 10));
    return fit_part(&pt_learner_boosting, train, validation, settings, stage);
}

typedef struct {
    uint32_t *rows[2]; /* to fit on, and held out */
    size_t counts[2];
} Parting;

/* Holds out every fifth row of each class. Returns false if either class is too small for that. */
static bool part_rows(const PtDataset *train, Parting *parting)
{
    size_t seen[2] = {0};
    for (uint32_t row = 0; row < train->n_rows; row++) {
        if (train->weights[row] == 0)
            continue;
        bool held = ++seen[train->labels[row]] % HELD_OUT_EVERY == 0;
        parting->rows[held][parting->counts[held]++] = row;
    }
    return MIN(seen[0], seen[1]) >= HELD_OUT_EVERY * FEWEST_HELD_OUT;
}

static PtDataset *side_of(const PtDataset *data, const Parting *parting, bool held)
{
    return pt_dataset_subset(data, parting->rows[held], parting->counts[held]);
}

static double loss_of(const PtDataset *held, const float *linear_margins, const float *tree_margins, double tree_share)
{
    g_autofree float *probabilities = g_new(float, held->n_rows);
    for (size_t r = 0; r < held->n_rows; r++)
        probabilities[r] = pt_sigmoid((float)(tree_share * tree_margins[r] + (1 - tree_share) * linear_margins[r]));
    return pt_log_loss((PtScored){probabilities, held->labels, held->weights, held->n_rows});
}

static double linear_loss(const PtLinear *linear, const PtDataset *held, float *margins)
{
    for (size_t r = 0; r < held->n_rows; r++)
        margins[r] = pt_linear_margin(linear, pt_dataset_row(held, r));
    return loss_of(held, margins, margins, 0);
}

/* Loosens the penalty for as long as that clearly helps. */
static PtLinear *try_linear(const PtDataset *view, const Parting *parting, Plan *plan, float *margins, Stage stage)
{
    g_autoptr(PtDataset) train = side_of(view, parting, false);
    g_autoptr(PtDataset) held = side_of(view, parting, true);
    int tries = plan->l2 > 0 ? 0 : 4;
    plan->l2 = plan->l2 > 0 ? plan->l2 : 50;
    PtLinear *best = fit_linear(train, plan->l2, stage);
    for (double loss = linear_loss(best, held, margins); tries > 0; tries--) {
        g_autoptr(PtLinear) looser = fit_linear(train, plan->l2 / 5, (Stage){stage.options, stage.to, stage.to});
        double next = linear_loss(looser, held, margins);
        if (next > loss * 0.997)
            break;
        loss = next;
        plan->l2 /= 5;
        pt_linear_free(best);
        best = g_steal_pointer(&looser);
    }
    linear_loss(best, held, margins);
    return best;
}

/* The mean of all shares, each weighted by how likely it makes the held-out rows. Few rows leave it near a half. */
static double choose_share(const PtDataset *held, const float *linear_margins, const float *tree_margins)
{
    double losses[SHARE_STEPS + 1], least = INFINITY, sum = 0, total = 0;
    for (int step = 0; step <= SHARE_STEPS; step++) {
        losses[step] = loss_of(held, linear_margins, tree_margins, (double)step / SHARE_STEPS);
        least = fmin(least, losses[step]);
    }
    for (int step = 0; step <= SHARE_STEPS; step++) {
        double likelihood = exp((least - losses[step]) * (double)MIN(held->n_rows, MOST_EVIDENCE));
        sum += likelihood * step / SHARE_STEPS;
        total += likelihood;
    }
    return sum / total;
}

/* Settles what `plan` leaves open, and returns the trees' view of the rows. */
static PtDataset *run_trial(PtViews *views, const PtDataset *train, const PtDataset *linear_view,
                            const Parting *parting, Plan *plan, const PtFitOptions *options)
{
    g_autofree float *linear_margins = g_new(float, parting->counts[true]);
    g_autofree float *tree_margins = g_new(float, parting->counts[true]);
    g_autoptr(PtLinear) linear = try_linear(linear_view, parting, plan, linear_margins, (Stage){options, 0, 0.15});
    pt_views_choose(views, train, linear);
    PtDataset *tree_view = pt_views_for_trees(views, train, options->threads);
    g_autoptr(PtDataset) fitted = side_of(tree_view, parting, false);
    g_autoptr(PtDataset) held = side_of(tree_view, parting, true);
    double stride = stride_for(train);
    Plan trial = {.trees = MOST_TRIAL_TREES / stride, .leaves = plan->leaves};
    g_autoptr(PtEnsemble) trees = fit_trees(fitted, held, trial, TRIAL_RATE * stride, (Stage){options, 0.15, 0.4});
    pt_ensemble_score_batch(trees, held, options->threads, tree_margins);
    if (plan->trees == 0)
        plan->trees = MAX(trees->n_trees, 20) * TRIAL_RATE / FINAL_RATE / stride;
    if (plan->tree_share < 0)
        plan->tree_share = choose_share(held, linear_margins, tree_margins);
    return tree_view;
}

static void fit_both_halves(PtBlend *blend, const PtDataset *train, Plan plan, const PtFitOptions *options)
{
    double rate = FINAL_RATE * (plan.trees > 0 ? 1 : pow(stride_for(train), 2));
    if (plan.leaves == 0)
        plan.leaves = CLAMP(round(sqrt((double)train->n_rows) / 10), 6, 31);
    if (plan.l2 == 0 && pt_dataset_is_sparse(train))
        plan.l2 = SPARSE_PENALTY;
    blend->views = pt_views_new(train);
    g_autoptr(PtDataset) linear_view = pt_views_for_linear(blend->views, train);
    g_autofree uint32_t *rows = g_new(uint32_t, 2 * train->n_rows);
    Parting parting = {.rows = {rows, rows + train->n_rows}};
    g_autoptr(PtDataset) tree_view =
        part_rows(train, &parting) ? run_trial(blend->views, train, linear_view, &parting, &plan, options) : NULL;

    blend->linear = fit_linear(linear_view, plan.l2 > 0 ? plan.l2 : 1, (Stage){options, 0.4, 0.55});
    if (!tree_view) {
        pt_views_choose(blend->views, train, blend->linear);
        tree_view = pt_views_for_trees(blend->views, train, options->threads);
    }
    plan.trees = plan.trees > 0 ? plan.trees : 150;
    blend->trees = fit_trees(tree_view, NULL, plan, rate, (Stage){options, 0.55, 1});
    blend->tree_share = plan.tree_share < 0 ? 0.5F : (float)plan.tree_share;
}

static void fit_trees_alone(PtBlend *blend, const PtDataset *train, Plan plan, const PtFitOptions *options)
{
    blend->views = pt_views_new_empty(train->n_features);
    for (uint32_t feature = 0; feature < train->n_features; feature++)
        g_array_append_val(blend->views->tree_features, feature);
    blend->linear = pt_linear_new(train->n_features);
    g_autofree char *settings = g_strdup_printf("trees=%.0f leaves=%.0f learning_rate=0.25 l2=10 max_step=4",
                                                plan.trees > 0 ? plan.trees : 40, plan.leaves > 0 ? plan.leaves : 48);
    blend->trees = fit_part(&pt_learner_boosting, train, NULL, settings, (Stage){options, 0, 1});
    blend->tree_share = 1;
}

void *pt_blend_fit(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                   G_GNUC_UNUSED GError **error)
{
    Plan plan = {pt_params_get(params, "trees"), pt_params_get(params, "leaves"), pt_params_get(params, "l2"),
                 pt_params_get(params, "tree_share")};
    PtBlend *blend = g_new0(PtBlend, 1);
    if (train->n_rows > MANY_ROWS && !pt_dataset_is_sparse(train) && train->n_features <= PT_MAX_TREE_FEATURES &&
        plan.tree_share < 0 && plan.l2 == 0)
        fit_trees_alone(blend, train, plan, options);
    else
        fit_both_halves(blend, train, plan, options);
    return blend;
}
