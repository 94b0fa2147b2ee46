/* Support vector machines with an RBF or a polynomial kernel, on scaled features.
 * libsvm only solves for the support vectors; prediction is ours, so a saved model needs no library. Its own
 * probability estimates, the one part that calls rand(), stay off: the output is the sigmoid of the margin.
 * It takes one cost per class and none per row, so rows are repeated in proportion to their weights. */
#include "base/optional.h"
#include "learn/learner.h"
#include "learn/products.h"
#include "learn/random.h"
#include "learn/scaler.h"
#include "learn/simd.h"
#include "library_list.h"

#if PT_WITH_SVM
#include <libsvm/svm.h>

#define SVM_CALLS(X) X(svm_train) X(svm_free_and_destroy_model) X(svm_set_print_string_function)
typedef PT_OPTIONAL_CALLS(SVM_CALLS) Libsvm;
static PT_DEFINE_OPTIONAL(open_libsvm, Libsvm, PT_LIBRARY_SVM, SVM_CALLS)
#endif

enum {
    MAX_DEGREE = 10,
    CACHE_MEGABYTES = 200,
    LANES = 16,
};

typedef struct {
    uint32_t degree; /* 0 for the RBF kernel */
    float gamma, offset, bias;
    PtScaler *scaler;
    PtDataset *vectors; /* each one's weight is its multiplier, and its label the sign */
    PtProducts *products;
    float *multipliers; /* with their signs */
} Svm;

static void destroy(void *state)
{
    Svm *svm = state;
    pt_scaler_free(svm->scaler);
    pt_dataset_free(svm->vectors);
    pt_products_free(svm->products);
    g_free(svm->multipliers);
    g_free(svm);
}

static Svm *make_ready(Svm *svm)
{
    svm->products = pt_products_new(svm->vectors);
    svm->multipliers = g_new(float, svm->vectors->n_rows + 1);
    for (size_t i = 0; i < svm->vectors->n_rows; i++)
        svm->multipliers[i] = svm->vectors->labels[i] ? svm->vectors->weights[i] : -svm->vectors->weights[i];
    return svm;
}

#if PT_WITH_SVM
/* Appends one class's rows by systematic sampling, and returns the weight that each then stands for. Equal and small
 * whole weights come out exact. `share` is the part of the rows that there is room for. */
static double draw_class(const PtDataset *train, uint32_t label, double share, PtRandom *random, GArray *drawn)
{
    double total = 0, least = INFINITY, count = 0;
    for (size_t row = 0; row < train->n_rows; row++) {
        if (train->labels[row] != label || train->weights[row] == 0)
            continue;
        total += train->weights[row];
        least = fmin(least, train->weights[row]);
        count++;
    }
    if (count == 0)
        return 0;
    double unit = fmax(least, total / ceil(count * fmin(share, 2)));
    double due = 0.25 + pt_random_uniform(random) / 2;
    for (uint32_t row = 0; row < train->n_rows; row++) {
        due += train->labels[row] == label ? train->weights[row] / unit : 0;
        while (due >= 1) {
            g_array_append_val(drawn, row);
            due--;
        }
    }
    return unit;
}

static void say_nothing(G_GNUC_UNUSED const char *text)
{
}

static const Libsvm *open_quietly(GError **error)
{
    static gsize silenced;
    const Libsvm *libsvm = open_libsvm(error);
    if (libsvm && g_once_init_enter(&silenced)) {
        libsvm->svm_set_print_string_function(say_nothing);
        g_once_init_leave(&silenced, 1);
    }
    return libsvm;
}

/* Points each of `starts` into the result, which the caller owns. */
static struct svm_node *list_nodes(const PtDataset *rows, struct svm_node **starts)
{
    size_t count = rows->n_rows;
    for (size_t r = 0; r < rows->n_rows; r++)
        count += pt_dataset_row(rows, r).count;
    struct svm_node *nodes = g_new(struct svm_node, count + 1), *node = nodes;
    for (size_t r = 0; r < rows->n_rows; r++) {
        PtRow row = pt_dataset_row(rows, r);
        starts[r] = node;
        for (uint32_t i = 0; i < row.count; i++)
            *node++ = (struct svm_node){(int)pt_row_column(row, i) + 1, row.values[i]};
        *node++ = (struct svm_node){-1, 0};
    }
    return nodes;
}

static void solve(const Libsvm *libsvm, Svm *svm, const PtDataset *rows, const struct svm_parameter *settings)
{
    g_autofree double *signs = g_new(double, rows->n_rows);
    g_autofree struct svm_node **starts = g_new(struct svm_node *, rows->n_rows);
    struct svm_node *nodes = list_nodes(rows, starts);
    for (size_t r = 0; r < rows->n_rows; r++)
        signs[r] = rows->labels[r] ? 1 : -1;
    struct svm_model *model = libsvm->svm_train(&(struct svm_problem){(int)rows->n_rows, signs, starts}, settings);
    svm->bias = (float)(-model->rho[0] * model->label[0]);
    for (int i = 0; i < model->l; i++) {
        size_t row = (size_t)model->sv_indices[i] - 1;
        float multiplier = (float)fabs(model->sv_coef[0][i]);
        if (multiplier > 0 && isfinite(multiplier))
            pt_dataset_add(svm->vectors, pt_dataset_row(rows, row), rows->labels[row], multiplier);
    }
    if (!isfinite(svm->bias))
        svm->bias = 0;
    libsvm->svm_free_and_destroy_model(&model);
    g_free(nodes);
}

/* scikit-learn's gamma="scale": one over the summed variance of the features. */
static double natural_gamma(const PtDataset *rows)
{
    double squares = 0;
    for (size_t r = 0; r < rows->n_rows; r++)
        squares += pt_row_norm(pt_dataset_row(rows, r));
    return squares > 1e-12 ? (double)rows->n_rows / squares : 1;
}

static void *fit(const PtDataset *train, const PtParams *params, const PtFitOptions *options, bool polynomial,
                 GError **error)
{
    const Libsvm *libsvm = open_quietly(error);
    if (!libsvm)
        return NULL;
    PtRandom random = pt_random(options->seed, 0);
    g_autoptr(GArray) drawn = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    double units[2], share = pt_params_get(params, "max_rows") / (double)train->n_rows;
    for (uint32_t label = 0; label < 2; label++)
        units[label] = draw_class(train, label, share, &random, drawn);
    g_autoptr(PtDataset) sample = pt_dataset_subset(train, (const uint32_t *)drawn->data, drawn->len);

    Svm *svm = g_new0(Svm, 1);
    svm->scaler = pt_scaler_fit(train);
    g_autoptr(PtDataset) rows = pt_scaler_apply(svm->scaler, sample);
    svm->degree = polynomial ? (uint32_t)pt_params_get(params, "degree") : 0;
    svm->offset = polynomial ? (float)pt_params_get(params, "offset") : 0;
    svm->gamma = (float)(pt_params_get(params, "gamma_scale") * natural_gamma(rows));
    svm->vectors = (pt_dataset_is_sparse(rows) ? pt_dataset_new_sparse : pt_dataset_new_dense)(rows->n_features);
    svm->bias = units[1] > 0 ? 1 : -1;
    /* A sample of the rows keeps the cost per row, since a higher one slows the solver. */
    struct svm_parameter settings = {.svm_type = C_SVC,
                                     .kernel_type = polynomial ? POLY : RBF,
                                     .degree = (int)svm->degree,
                                     .gamma = svm->gamma,
                                     .coef0 = svm->offset,
                                     .cache_size = CACHE_MEGABYTES,
                                     .eps = 1e-3,
                                     .C = pt_params_get(params, "cost") * fmin(share, 1),
                                     .nr_weight = 2,
                                     .weight_label = (int[]){-1, 1},
                                     .weight = units,
                                     .shrinking = 1};
    if (units[0] > 0 && units[1] > 0)
        solve(libsvm, svm, rows, &settings);
    return make_ready(svm);
}
#else
static void *fit(G_GNUC_UNUSED const PtDataset *train, G_GNUC_UNUSED const PtParams *params,
                 G_GNUC_UNUSED const PtFitOptions *options, G_GNUC_UNUSED bool polynomial, GError **error)
{
    pt_library_refuse(PT_LIBRARY_SVM, error);
    return NULL;
}
#endif

static void *fit_rbf(const PtDataset *train, const PtParams *params, const PtFitOptions *options, GError **error)
{
    return fit(train, params, options, false, error);
}

static void *fit_polynomial(const PtDataset *train, const PtParams *params, const PtFitOptions *options, GError **error)
{
    return fit(train, params, options, true, error);
}

PT_VECTORIZED static double sum_rbf(const float *distances, const float *multipliers, size_t count, double gamma)
{
    double sums[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += multipliers[i + lane] * pt_decay(gamma * distances[i + lane]);
    for (; i < count; i++)
        sum += multipliers[i] * pt_decay(gamma * distances[i]);
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

static double sum_polynomial(const Svm *svm, const float *products, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double base = (double)svm->gamma * products[i] + svm->offset, term = svm->multipliers[i];
        for (uint32_t power = 0; power < svm->degree; power++)
            term *= base;
        sum += term;
    }
    return sum;
}

typedef struct {
    const Svm *svm;
    float *outputs;
} Prediction;

static void score_query(const PtProductRow *row, void *data)
{
    const Prediction *prediction = data;
    const Svm *svm = prediction->svm;
    if (svm->degree == 0)
        pt_products_to_distances(row);
    double margin = svm->bias + (svm->degree ? sum_polynomial(svm, row->products, row->count)
                                             : sum_rbf(row->products, svm->multipliers, row->count, svm->gamma));
    prediction->outputs[row->query] = pt_sigmoid((float)fmin(fmax(margin, -80), 80));
}

static void predict(const void *state, PtRow row, float *outputs)
{
    const Svm *svm = state;
    g_autoptr(PtDataset) query = pt_scaler_apply_row(svm->scaler, row);
    pt_products_each(svm->products, query, 1, score_query, &(Prediction){svm, outputs});
}

static void predict_batch(const void *state, const PtDataset *data, unsigned threads, float *outputs)
{
    const Svm *svm = state;
    g_autoptr(PtDataset) queries = pt_scaler_apply(svm->scaler, data);
    pt_products_each(svm->products, queries, threads, score_query, &(Prediction){svm, outputs});
}

static void save(const void *state, GByteArray *out)
{
    const Svm *svm = state;
    pt_put_varint(out, svm->degree);
    pt_put_f32(out, svm->gamma);
    pt_put_f32(out, svm->offset);
    pt_put_f32(out, svm->bias);
    pt_scaler_save(svm->scaler, svm->vectors, out);
}

static void *load(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    Svm *svm = g_new0(Svm, 1);
    svm->degree = (uint32_t)pt_get_index(in, MAX_DEGREE + 1);
    svm->gamma = pt_get_f32(in);
    svm->offset = pt_get_f32(in);
    svm->bias = pt_get_f32(in);
    svm->scaler = pt_scaler_load(in, n_features, n_classes, &svm->vectors);
    if (svm->scaler && svm->gamma >= 0 && isfinite(svm->gamma) && isfinite(svm->offset) && isfinite(svm->bias))
        return make_ready(svm);
    destroy(svm);
    return NULL;
}

#define COST_HELP "penalty on rows within the margin (C)"
#define GAMMA_HELP "gamma, in units of one over the features' summed variance"
#define MAX_ROWS_HELP "a larger table is sampled down to this, as time grows with the square"

static const PtParamSpec rbf_params[] = {
    {"cost", COST_HELP, 1, 1e-6, 1e6, 0.03, 30, .logarithmic = true, .costly = true},
    {"gamma_scale", GAMMA_HELP, 1, 1e-6, 1e6, 0.03, 10, .logarithmic = true},
    {"max_rows", MAX_ROWS_HELP, 20000, 2, 1e6, .integer = true},
    {0},
};

static const PtParamSpec polynomial_params[] = {
    {"cost", COST_HELP, 1, 1e-6, 1e6, 0.01, 3, .logarithmic = true, .costly = true},
    {"degree", "of the polynomial", 3, 1, MAX_DEGREE, 2, 3, .integer = true, .costly = true},
    {"offset", "added to the product before the power (coef0)", 1, 0, 1e3, 0, 1, .integer = false},
    {"gamma_scale", GAMMA_HELP, 1, 1e-6, 1e3, 0.1, 1, .logarithmic = true},
    {"max_rows", MAX_ROWS_HELP, 20000, 2, 1e6, .integer = true},
    {0},
};

#define SVM_MODEL .predict = predict, .predict_batch = predict_batch, .save = save, .load = load, .free = destroy

const PtLearner pt_learner_rbf_svm = {"rbf-svm", "support vector machine with a Gaussian kernel", rbf_params,
                                      .fit = fit_rbf, SVM_MODEL};
const PtLearner pt_learner_poly_svm = {"poly-svm", "support vector machine with a polynomial kernel", polynomial_params,
                                       .fit = fit_polynomial, SVM_MODEL};
