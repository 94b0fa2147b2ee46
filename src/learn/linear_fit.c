/* Logistic regression and the linear SVM minimise  sum of weight x loss + l1 |w| + l2 |w|^2 / 2  with a free bias;
 * the SVM's loss is the squared hinge. The perceptron averages its weights over all steps (Collins, 2002). */
#include "base/parallel.h"
#include "learn/design.h"
#include "learn/minimize.h"
#include "learn/random.h"
#include "learn/simd.h"

#include <string.h>

enum {
    BLOCK_ROWS = 64,
    MAX_SHARDS = 16,
    MIN_SHARD_VALUES = 1 << 16,
};

typedef struct {
    /* Turns BLOCK_ROWS margins, signed so that positive is right, into their losses, and gives the derivatives. */
    void (*apply)(double *restrict margins, double *restrict slopes);
    double (*best_constant)(double share); /* the best margin when class 1 has this share of the weight */
    double curvature;                      /* a typical second derivative */
} Loss;

/* The rows are cut into shards by the data's size alone, so that sums do not depend on the thread count. */
typedef struct {
    const PtDesign *design;
    const Loss *loss;
    double l2, bias_scale;
    PtPool *pool;
    size_t n_shards;
    double *gradients; /* n_shards x (columns + 1); the bias is last */
    double losses[MAX_SHARDS];
    const double *point;
} Objective;

PT_VECTORIZED static void logistic_loss(double *restrict margins, double *restrict slopes)
{
    for (int i = 0; i < BLOCK_ROWS; i++) {
        /* log(1 + tail) is 2 artanh(z), whose series vectorises. */
        double tail = pt_decay(fabs(margins[i])), z = tail / (2 + tail), series = 0;
#pragma GCC unroll 11
        for (int term = 21; term > 0; term -= 2)
            series = 2.0 / term + series * (z * z);
        slopes[i] = -(margins[i] > 0 ? tail : 1) / (1 + tail);
        margins[i] = z * series + MAX(-margins[i], 0);
    }
}

static double log_odds(double share)
{
    return log((share + 1e-9) / (1 - share + 1e-9));
}

static void squared_hinge_loss(double *restrict margins, double *restrict slopes)
{
    for (int i = 0; i < BLOCK_ROWS; i++) {
        double shortfall = (1 - margins[i] + fabs(1 - margins[i])) / 2;
        slopes[i] = -2 * shortfall;
        margins[i] = shortfall * shortfall;
    }
}

static double mean_sign(double share)
{
    return 2 * share - 1;
}

static void evaluate_shard(size_t shard, G_GNUC_UNUSED unsigned worker, void *data)
{
    Objective *objective = data;
    const PtDataset *rows = objective->design->rows;
    size_t columns = rows->n_features, end = rows->n_rows * (shard + 1) / objective->n_shards;
    double *gradient = objective->gradients + shard * (columns + 1);
    memset(gradient, 0, columns * sizeof *gradient);
    double loss = 0, bias_slope = 0, bias = objective->point[columns] * objective->bias_scale;
    for (size_t first = rows->n_rows * shard / objective->n_shards; first < end; first += BLOCK_ROWS) {
        size_t count = MIN(BLOCK_ROWS, end - first);
        double margins[BLOCK_ROWS] = {0}, slopes[BLOCK_ROWS];
        pt_design_multiply(objective->design, first, count, objective->point, margins);
        for (size_t i = 0; i < count; i++)
            margins[i] = (margins[i] + bias) * mean_sign(rows->labels[first + i]);
        objective->loss->apply(margins, slopes);
        for (size_t i = 0; i < count; i++) {
            loss += rows->weights[first + i] * margins[i];
            slopes[i] *= rows->weights[first + i] * mean_sign(rows->labels[first + i]);
            bias_slope += slopes[i];
        }
        pt_design_accumulate(objective->design, first, count, slopes, gradient);
    }
    gradient[columns] = bias_slope * objective->bias_scale;
    objective->losses[shard] = loss;
}

static double evaluate(const double *point, double *gradient, void *data)
{
    Objective *objective = data;
    objective->point = point;
    pt_pool_run(objective->pool, objective->n_shards, evaluate_shard, objective);

    size_t columns = objective->design->rows->n_features;
    double value = 0;
    for (size_t i = 0; i < columns; i++) {
        gradient[i] = objective->l2 * objective->design->scales[i] * objective->design->scales[i] * point[i];
        value += gradient[i] * point[i] / 2;
    }
    gradient[columns] = 0;
    for (size_t shard = 0; shard < objective->n_shards; shard++) {
        value += objective->losses[shard];
        for (size_t i = 0; i <= columns; i++)
            gradient[i] += objective->gradients[shard * (columns + 1) + i];
    }
    return value;
}

static size_t count_shards(const PtDataset *rows)
{
    size_t values = pt_dataset_is_sparse(rows) ? rows->storage->offsets[rows->n_rows] : rows->n_rows * rows->n_features;
    size_t shards = 1;
    while (shards < MAX_SHARDS && values / (2 * shards) >= MAX(MIN_SHARD_VALUES, 8 * (size_t)rows->n_features))
        shards *= 2;
    return shards;
}

static PtLinear *finish(const PtDesign *design, const double *weights, double bias, const PtParams *params)
{
    PtLinear *linear = pt_design_model(design, weights, bias);
    if (pt_params_get(params, "compact") != 0)
        pt_linear_compact(linear);
    return linear;
}

static PtLinear *fit_convex(const Loss *loss, const PtDataset *train, const PtParams *params,
                            const PtFitOptions *options)
{
    double l1 = pt_params_get(params, "l1"), l2 = pt_params_get(params, "l2");
    g_autoptr(PtDesign) design =
        pt_design_new(train, (uint32_t)pt_params_get(params, "min_count"), loss->curvature, l2);
    g_autoptr(PtPool) pool = pt_pool_new(options->threads);
    size_t columns = design->rows->n_features, n_shards = count_shards(design->rows);
    g_autofree double *gradients = g_new(double, (columns + 1) * n_shards);
    g_autofree double *point = g_new0(double, columns + 1);
    g_autofree double *penalties = g_new0(double, columns + 1);
    for (size_t i = 0; i < columns; i++)
        penalties[i] = l1 * design->scales[i];

    Objective objective = {
        .design = design,
        .loss = loss,
        .l2 = l2,
        .bias_scale = 1 / sqrt(loss->curvature * design->total_weight),
        .pool = pool,
        .n_shards = n_shards,
        .gradients = gradients,
    };
    PtMinimization problem = {
        .size = columns + 1,
        .evaluate = evaluate,
        .data = &objective,
        .l1 = l1 > 0 ? penalties : NULL,
        .iterations = (unsigned)pt_params_get(params, "iterations"),
        .tolerance = pt_params_get(params, "tolerance"),
        .options = options,
    };
    double class_weights[2], total = pt_dataset_class_weights(train, class_weights);
    point[columns] = loss->best_constant(class_weights[1] / total) / objective.bias_scale;
    pt_minimize(&problem, point);
    return finish(design, point, point[columns] * objective.bias_scale, params);
}

static void *fit_logistic(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                          G_GNUC_UNUSED GError **error)
{
    return fit_convex(&(Loss){logistic_loss, log_odds, 0.1}, train, params, options);
}

static void *fit_svm(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                     G_GNUC_UNUSED GError **error)
{
    return fit_convex(&(Loss){squared_hinge_loss, mean_sign, 0.5}, train, params, options);
}

static double margin_of(const PtDesign *design, size_t row, const double *weights)
{
    double product = 0;
    pt_design_multiply(design, row, 1, weights, &product);
    return product + weights[design->rows->n_features];
}

/* A perceptron's scale is arbitrary; margins of about 1 keep the sigmoid from flattening them into ties. */
static void normalise_margins(const PtDesign *design, double *weights)
{
    const PtDataset *rows = design->rows;
    double squares = 0;
    for (size_t row = 0; row < rows->n_rows; row++)
        squares += pow(margin_of(design, row, weights), 2);
    for (size_t i = 0; squares > 0 && i <= rows->n_features; i++)
        weights[i] /= sqrt(squares / (double)rows->n_rows);
}

static void *fit_perceptron(const PtDataset *train, const PtParams *params, const PtFitOptions *options,
                            G_GNUC_UNUSED GError **error)
{
    /* Dense columns are standardised; sparse ones keep their scale, or rare words would outweigh all others. */
    bool sparse = pt_dataset_is_sparse(train);
    double class_weights[2], curvature = sparse ? 0 : 1 / pt_dataset_class_weights(train, class_weights);
    g_autoptr(PtDesign) design = pt_design_new(train, (uint32_t)pt_params_get(params, "min_count"), curvature, sparse);
    const PtDataset *rows = design->rows;
    size_t columns = rows->n_features;
    g_autofree double *weights = g_new0(double, columns + 1);
    g_autofree double *timed = g_new0(double, columns + 1); /* each update, times the step that it was made at */
    g_autofree uint32_t *order = pt_range_new(rows->n_rows);

    PtRandom random = pt_random(options->seed, 0);
    double steps = 1;
    for (unsigned epoch = 0, epochs = (unsigned)pt_params_get(params, "epochs"); epoch < epochs; epoch++) {
        pt_random_shuffle(&random, order, rows->n_rows, rows->n_rows);
        for (size_t i = 0; i < rows->n_rows; i++, steps++) {
            double update = mean_sign(rows->labels[order[i]]) * rows->weights[order[i]];
            if (update * margin_of(design, order[i], weights) > 0)
                continue;
            pt_design_accumulate(design, order[i], 1, &update, weights);
            pt_design_accumulate(design, order[i], 1, &(double){update * steps}, timed);
            weights[columns] += update;
            timed[columns] += update * steps;
        }
        pt_fit_report(options, (epoch + 1.0) / epochs);
    }
    for (size_t i = 0; i <= columns; i++)
        weights[i] -= timed[i] / steps;
    normalise_margins(design, weights);
    return finish(design, weights, weights[columns], params);
}

#define MIN_COUNT_PARAM                                                                                                \
    {                                                                                                                  \
        "min_count", "ignore features that occur in fewer rows", 1, 1, 1e9, .integer = true                            \
    }
#define COMPACT_PARAM                                                                                                  \
    {                                                                                                                  \
        "compact", "1 rounds weights to 16 bits, for a smaller file", 0, 0, 1, .integer = true                         \
    }

static const PtParamSpec convex_params[] = {
    {"l2", "penalty on squared weights (1/C)", 1, 0, 1e12, 0.01, 1000, .logarithmic = true},
    {"l1", "penalty on absolute weights, which sets many to zero", 0, 0, 1e12, 0.001, 10, .logarithmic = true},
    {"iterations", "most steps of the solver", 300, 1, 1e6, .integer = true},
    {"tolerance", "stop when the gradient has shrunk to this share", 1e-3, 0, 1, .integer = false},
    MIN_COUNT_PARAM,
    COMPACT_PARAM,
    {0},
};

static const PtParamSpec perceptron_params[] = {
    {"epochs", "passes over the rows", 10, 1, 1e6, 2, 50, .integer = true, .logarithmic = true, .costly = true},
    MIN_COUNT_PARAM,
    COMPACT_PARAM,
    {0},
};

#define LINEAR_MODEL                                                                                                   \
    .predict = pt_linear_predict, .contributions = pt_linear_contributions, .importances = pt_linear_importances,      \
    .save = pt_linear_save, .load = pt_linear_load, .free = pt_linear_destroy

const PtLearner pt_learner_logistic = {"logistic", "logistic regression", convex_params, .fit = fit_logistic,
                                       LINEAR_MODEL};
const PtLearner pt_learner_linear_svm = {"linear-svm", "linear support vector machine", convex_params, .fit = fit_svm,
                                         LINEAR_MODEL};
const PtLearner pt_learner_perceptron = {"perceptron", "averaged perceptron", perceptron_params, .fit = fit_perceptron,
                                         LINEAR_MODEL};
