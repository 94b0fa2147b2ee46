/* Naive Bayes. A class scores its log prior plus one term per feature: a normal log density (Gaussian), or the value
 * times the feature's log share of the class's counts (multinomial, where a negative value counts as 0).
 * A missing value adds no term. Features that are always zero in training are left out, so that the empty columns of
 * hashed text neither take room nor dilute the smoothing. */
#include "learn/learner.h"

#include <string.h>

#define MAX_CELLS (1U << 26)
#define MAX_VALUE 1e18F /* whose square is still a float */

typedef struct {
    float location; /* the mean, or the log share */
    float variance; /* 1 when multinomial */
    double log_scale, precision;
} Cell;

typedef struct {
    bool gaussian;
    uint32_t n_features, n_classes, n_used;
    uint32_t *slots;              /* per feature, 1 + its place among those used, or 0 */
    float *priors;                /* per class */
    Cell *cells;                  /* n_used x n_classes */
    double *log_priors, *at_zero; /* per class; the second is the score of a row of zeros */
} Bayes;

static Bayes *bayes_new(bool gaussian, uint32_t n_features, uint32_t n_classes)
{
    Bayes *bayes = g_new(Bayes, 1);
    *bayes = (Bayes){gaussian,
                     n_features,
                     n_classes,
                     .slots = g_new0(uint32_t, n_features + 1),
                     .priors = g_new(float, n_classes),
                     .log_priors = g_new(double, n_classes),
                     .at_zero = g_new(double, n_classes)};
    return bayes;
}

static void destroy(void *state)
{
    Bayes *bayes = state;
    g_free(bayes->slots);
    g_free(bayes->priors);
    g_free(bayes->cells);
    g_free(bayes->log_priors);
    g_free(bayes->at_zero);
    g_free(bayes);
}

static inline double bounded(const Bayes *bayes, float value)
{
    return CLAMP(value, bayes->gaussian ? -MAX_VALUE : 0, MAX_VALUE);
}

static inline double term(const Bayes *bayes, const Cell *cell, float value)
{
    if (!isfinite(value))
        return 0;
    double x = bounded(bayes, value);
    return bayes->gaussian ? cell->log_scale - (x - cell->location) * (x - cell->location) * cell->precision
                           : x * cell->location;
}

static Bayes *make_ready(Bayes *bayes)
{
    for (uint32_t label = 0; label < bayes->n_classes; label++)
        bayes->at_zero[label] = bayes->log_priors[label] = log(fmax(bayes->priors[label], 1e-30));
    for (size_t i = 0; bayes->gaussian && i < (size_t)bayes->n_used * bayes->n_classes; i++) {
        Cell *cell = &bayes->cells[i];
        cell->log_scale = -0.5 * log((double)cell->variance);
        cell->precision = 0.5 / cell->variance;
        bayes->at_zero[i % bayes->n_classes] += term(bayes, cell, 0);
    }
    return bayes;
}

static void find_used_features(Bayes *bayes, const PtDataset *train)
{
    for (size_t r = 0; r < train->n_rows; r++) {
        PtRow row = pt_dataset_row(train, r);
        for (uint32_t i = 0; train->weights[r] > 0 && i < row.count; i++)
            bayes->slots[pt_row_column(row, i)] |= isfinite(row.values[i]) && bounded(bayes, row.values[i]) != 0;
    }
    for (uint32_t feature = 0; feature < bayes->n_features; feature++)
        if (bayes->slots[feature])
            bayes->slots[feature] = ++bayes->n_used;
}

/* Weighted, over a class's rows. The sums are of each value less its cell's location so far. */
typedef struct {
    double stated, missing, sum, squares;
} Tally;

static Tally *tally_cells(const Bayes *bayes, const PtDataset *train)
{
    Tally *tallies = g_new0(Tally, (size_t)bayes->n_used * bayes->n_classes + 1);
    for (size_t r = 0; r < train->n_rows; r++) {
        PtRow row = pt_dataset_row(train, r);
        double weight = train->weights[r];
        for (uint32_t i = 0; i < row.count; i++) {
            size_t slot = bayes->slots[pt_row_column(row, i)];
            if (slot == 0)
                continue;
            size_t cell = (slot - 1) * bayes->n_classes + train->labels[r];
            if (!isfinite(row.values[i])) {
                tallies[cell].missing += weight;
                continue;
            }
            double value = bounded(bayes, row.values[i]) - bayes->cells[cell].location;
            tallies[cell].stated += weight;
            tallies[cell].sum += weight * value;
            tallies[cell].squares += weight * value * value;
        }
    }
    return tallies;
}

static void fit_shares(Bayes *bayes, const PtDataset *train, double smoothing)
{
    g_autofree Tally *tallies = tally_cells(bayes, train);
    size_t count = (size_t)bayes->n_used * bayes->n_classes;
    double totals[PT_MAX_CLASSES] = {0};
    for (size_t i = 0; i < count; i++)
        totals[i % bayes->n_classes] += tallies[i].sum + smoothing;
    for (size_t i = 0; i < count; i++)
        bayes->cells[i] =
            (Cell){.location = (float)log((tallies[i].sum + smoothing) / totals[i % bayes->n_classes]), .variance = 1};
}

/* Fits one feature's variances, and returns its variance over all classes. A class that never has the feature takes
 * the overall mean and variance. */
static double fit_variances(Cell *cells, const Tally *tallies, const double *class_weights, uint32_t n_classes)
{
    double total = 0, mean = 0, squares = 0;
    for (uint32_t label = 0; label < n_classes; label++) {
        double known = fmax(class_weights[label] - tallies[label].missing, 0);
        double zeros = known - tallies[label].stated, location = cells[label].location;
        double spread = tallies[label].squares + (zeros > 1e-9 * known ? zeros * location * location : 0);
        cells[label].variance = known > 0 ? (float)(spread / known) : NAN;
        total += known;
        mean += known * location;
        squares += spread;
    }
    mean /= fmax(total, 1e-300);
    for (uint32_t label = 0; label < n_classes; label++)
        squares += fmax(class_weights[label] - tallies[label].missing, 0) * pow(cells[label].location - mean, 2);
    double variance = squares / fmax(total, 1e-300);
    for (uint32_t label = 0; label < n_classes; label++)
        if (isnan(cells[label].variance))
            cells[label] = (Cell){.location = (float)mean, .variance = (float)variance};
    return variance;
}

static void fit_normals(Bayes *bayes, const PtDataset *train, const double *class_weights, double smoothing)
{
    size_t count = (size_t)bayes->n_used * bayes->n_classes;
    g_autofree Tally *raw = tally_cells(bayes, train);
    for (size_t i = 0; i < count; i++) {
        double known = class_weights[i % bayes->n_classes] - raw[i].missing;
        bayes->cells[i].location = known > 0 ? (float)(raw[i].sum / fmax(known, raw[i].stated)) : 0;
    }
    g_autofree Tally *centred = tally_cells(bayes, train);
    double widest = 0;
    for (size_t i = 0; i < count; i += bayes->n_classes)
        widest = fmax(widest, fit_variances(bayes->cells + i, centred + i, class_weights, bayes->n_classes));
    for (size_t i = 0; i < count; i++)
        bayes->cells[i].variance = (float)fmax(bayes->cells[i].variance + smoothing * widest, 1e-30);
}

static void *fit(const PtDataset *train, const PtParams *params, bool gaussian, GError **error)
{
    Bayes *bayes = bayes_new(gaussian, train->n_features, train->n_classes);
    find_used_features(bayes, train);
    if ((size_t)bayes->n_used * bayes->n_classes > MAX_CELLS) {
        pt_error_set(error, PT_ERROR_LIMIT,
                     "%u features times %u classes is past naive Bayes's limit of %u; choose another --learner",
                     bayes->n_used, bayes->n_classes, MAX_CELLS);
        destroy(bayes);
        return NULL;
    }
    double class_weights[PT_MAX_CLASSES], total = pt_dataset_class_weights(train, class_weights);
    for (uint32_t label = 0; label < bayes->n_classes; label++)
        bayes->priors[label] = (float)(class_weights[label] / total);
    bayes->cells = g_new0(Cell, (size_t)bayes->n_used * bayes->n_classes + 1);
    if (gaussian)
        fit_normals(bayes, train, class_weights, pt_params_get(params, "smoothing"));
    else
        fit_shares(bayes, train, pt_params_get(params, "smoothing"));
    return make_ready(bayes);
}

static void *fit_gaussian(const PtDataset *train, const PtParams *params, G_GNUC_UNUSED const PtFitOptions *options,
                          GError **error)
{
    return fit(train, params, true, error);
}

static void *fit_multinomial(const PtDataset *train, const PtParams *params, G_GNUC_UNUSED const PtFitOptions *options,
                             GError **error)
{
    return fit(train, params, false, error);
}

/* A sparse row starts from the score of a row of zeros, so each of its terms replaces the term of a zero. */
static inline double row_term(const Bayes *bayes, PtRow row, uint32_t i, uint32_t label)
{
    size_t slot = bayes->slots[pt_row_column(row, i)];
    if (slot == 0)
        return 0;
    const Cell *cell = &bayes->cells[(slot - 1) * bayes->n_classes + label];
    return term(bayes, cell, row.values[i]) - (row.columns && bayes->gaussian ? term(bayes, cell, 0) : 0);
}

static void predict(const void *state, PtRow row, float *outputs)
{
    const Bayes *bayes = state;
    double scores[PT_MAX_CLASSES], best = -INFINITY, total = 0;
    for (uint32_t label = 0; label < bayes->n_classes; label++) {
        double score = (row.columns ? bayes->at_zero : bayes->log_priors)[label];
        for (uint32_t i = 0; i < row.count; i++)
            score += row_term(bayes, row, i, label);
        scores[label] = bayes->priors[label] > 0 ? score : -G_MAXDOUBLE;
        best = MAX(best, scores[label]);
    }
    for (uint32_t label = 0; label < bayes->n_classes; label++)
        total += scores[label] = exp(scores[label] - best);
    for (uint32_t label = bayes->n_classes == 2; label < bayes->n_classes; label++)
        *outputs++ = (float)(scores[label] / total);
}

/* Log-odds of the class against the mean of the others. */
static float find_contributions(const void *state, PtRow row, uint32_t label, float *contributions)
{
    const Bayes *bayes = state;
    double start = 0;
    for (uint32_t other = 0; other < bayes->n_classes; other++) {
        double sign = other == label ? 1 : -1.0 / (bayes->n_classes - 1);
        start += sign * (row.columns ? bayes->at_zero : bayes->log_priors)[other];
        for (uint32_t i = 0; i < row.count; i++) {
            double push = sign * row_term(bayes, row, i, other);
            contributions[pt_row_column(row, i)] += (float)CLAMP(push, -1e30, 1e30);
        }
    }
    return (float)CLAMP(start, -1e30, 1e30);
}

static void save(const void *state, GByteArray *out)
{
    const Bayes *bayes = state;
    for (uint32_t label = 0; label < bayes->n_classes; label++)
        pt_put_f32(out, bayes->priors[label]);
    pt_put_varint(out, bayes->n_used);
    const Cell *cell = bayes->cells;
    for (uint32_t feature = 0, next = 0; feature < bayes->n_features; feature++) {
        if (!bayes->slots[feature])
            continue;
        pt_put_varint(out, feature - next);
        next = feature + 1;
        for (uint32_t label = 0; label < bayes->n_classes; label++, cell++) {
            pt_put_f32(out, cell->location);
            if (bayes->gaussian)
                pt_put_f32(out, cell->variance);
        }
    }
}

static void *load(PtReader *in, Bayes *bayes)
{
    bool sound = true;
    for (uint32_t label = 0; label < bayes->n_classes; label++) {
        bayes->priors[label] = pt_get_f32(in);
        sound = sound && bayes->priors[label] >= 0 && bayes->priors[label] <= 1;
    }
    bayes->n_used = (uint32_t)pt_get_count(in, bayes->n_classes * sizeof(float));
    Cell *cell = bayes->cells = g_new0(Cell, (size_t)bayes->n_used * bayes->n_classes + 1);
    for (uint32_t slot = 1, next = 0; slot <= bayes->n_used && !in->failed; slot++) {
        next += (uint32_t)pt_get_index(in, bayes->n_features - next);
        bayes->slots[next++] = slot;
        for (uint32_t label = 0; label < bayes->n_classes; label++, cell++) {
            cell->location = pt_get_f32(in);
            cell->variance = bayes->gaussian ? pt_get_f32(in) : 1;
            sound = sound && isfinite(cell->location) && isfinite(cell->variance) && cell->variance > 0;
        }
    }
    if (sound && !in->failed)
        return make_ready(bayes);
    destroy(bayes);
    return NULL;
}

static void *load_gaussian(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    return load(in, bayes_new(true, n_features, n_classes));
}

static void *load_multinomial(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    return load(in, bayes_new(false, n_features, n_classes));
}

static const PtParamSpec gaussian_params[] = {
    {"smoothing", "share of the widest feature's variance that is added to every variance", 1e-9, 1e-15, 10, 1e-9, 1,
     .logarithmic = true},
    {0},
};

static const PtParamSpec multinomial_params[] = {
    {"smoothing", "count added to every feature (alpha)", 1, 1e-10, 1e6, 0.01, 10, .logarithmic = true},
    {0},
};

#define BAYES_MODEL                                                                                                    \
    .multiclass = true, .predict = predict, .contributions = find_contributions, .save = save, .free = destroy

const PtLearner pt_learner_gaussian_nb = {"gaussian-nb",       "Gaussian naive Bayes", gaussian_params,
                                          .fit = fit_gaussian, .load = load_gaussian,  BAYES_MODEL};
const PtLearner pt_learner_multinomial_nb = {"multinomial-nb",       "multinomial naive Bayes", multinomial_params,
                                             .fit = fit_multinomial, .load = load_multinomial,  BAYES_MODEL};
