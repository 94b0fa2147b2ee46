/* k nearest neighbours: each class's share of the weight of the nearest training rows, on scaled features. */
#include "learn/learner.h"
#include "learn/neighbours.h"
#include "learn/scaler.h"

#include <string.h>

enum {
    MAX_NEIGHBOURS = 1000,
    QUERIES_AT_ONCE = 4096, /* bounds the memory for their neighbours */
};

typedef struct {
    uint32_t k;
    bool by_distance;
    PtScaler *scaler;
    PtDataset *rows;
    PtNeighbours *neighbours;
} Knn;

static void destroy(void *state)
{
    Knn *knn = state;
    pt_scaler_free(knn->scaler);
    pt_dataset_free(knn->rows);
    pt_neighbours_free(knn->neighbours);
    g_free(knn);
}

static void *fit(const PtDataset *train, const PtParams *params, G_GNUC_UNUSED const PtFitOptions *options,
                 G_GNUC_UNUSED GError **error)
{
    g_autofree uint32_t *rows = g_new(uint32_t, train->n_rows);
    size_t count = 0;
    for (uint32_t row = 0; row < train->n_rows; row++)
        if (train->weights[row] > 0)
            rows[count++] = row;
    g_autoptr(PtDataset) weighty = pt_dataset_subset(train, rows, count);
    Knn *knn = g_new0(Knn, 1);
    knn->k = (uint32_t)fmin(pt_params_get(params, "neighbours"), (double)count);
    knn->by_distance = pt_params_get(params, "weighting") != 0;
    knn->scaler = pt_scaler_fit(weighty);
    knn->rows = pt_scaler_apply(knn->scaler, weighty);
    knn->neighbours = pt_neighbours_new(knn->rows);
    return knn;
}

static void count_votes(const Knn *knn, const PtNeighbour *nearest, float *outputs)
{
    uint32_t n_classes = knn->rows->n_classes, width = pt_output_count(n_classes);
    double votes[PT_MAX_CLASSES], total = 0;
    memset(votes, 0, n_classes * sizeof *votes);
    for (uint32_t i = 0; i < knn->k; i++) {
        double vote = knn->rows->weights[nearest[i].row];
        vote /= knn->by_distance ? sqrt(fmax(nearest[i].distance, 1e-12)) : 1;
        votes[knn->rows->labels[nearest[i].row]] += vote;
        total += vote;
    }
    for (uint32_t i = 0; i < width; i++)
        outputs[i] = (float)(votes[n_classes - width + i] / total);
}

static void predict_scaled(const Knn *knn, const PtDataset *queries, unsigned threads, float *outputs)
{
    g_autofree PtNeighbour *found = pt_neighbours_find(knn->neighbours, queries, knn->k, threads);
    for (size_t query = 0; query < queries->n_rows; query++)
        count_votes(knn, found + query * knn->k, outputs + query * pt_output_count(knn->rows->n_classes));
}

static void predict(const void *state, PtRow row, float *outputs)
{
    const Knn *knn = state;
    g_autoptr(PtDataset) query = pt_scaler_apply_row(knn->scaler, row);
    predict_scaled(knn, query, 1, outputs);
}

static void predict_batch(const void *state, const PtDataset *data, unsigned threads, float *outputs)
{
    const Knn *knn = state;
    uint32_t rows[QUERIES_AT_ONCE];
    for (size_t first = 0; first < data->n_rows; first += QUERIES_AT_ONCE) {
        size_t count = MIN(QUERIES_AT_ONCE, data->n_rows - first);
        for (size_t i = 0; i < count; i++)
            rows[i] = (uint32_t)(first + i);
        g_autoptr(PtDataset) part = pt_dataset_subset(data, rows, count);
        g_autoptr(PtDataset) queries = pt_scaler_apply(knn->scaler, part);
        predict_scaled(knn, queries, threads, outputs + first * pt_output_count(knn->rows->n_classes));
    }
}

static void save(const void *state, GByteArray *out)
{
    const Knn *knn = state;
    pt_put_varint(out, knn->k);
    pt_put_varint(out, knn->by_distance);
    pt_scaler_save(knn->scaler, knn->rows, out);
}

static void *load(PtReader *in, uint32_t n_features, uint32_t n_classes)
{
    Knn *knn = g_new0(Knn, 1);
    knn->k = (uint32_t)pt_get_index(in, MAX_NEIGHBOURS + 1);
    knn->by_distance = pt_get_index(in, 2);
    knn->scaler = pt_scaler_load(in, n_features, n_classes, &knn->rows);
    if (!knn->scaler || knn->k == 0 || knn->k > knn->rows->n_rows) {
        destroy(knn);
        return NULL;
    }
    knn->neighbours = pt_neighbours_new(knn->rows);
    return knn;
}

static const char *const weightings[] = {"uniform", "distance", NULL};

static const PtParamSpec knn_params[] = {
    {"neighbours", "number of nearest rows that vote", 25, 1, MAX_NEIGHBOURS, 3, 200, .integer = true,
     .logarithmic = true},
    {"weighting", "whether nearer rows count for more", 0, 0, 1, 0, 1, .choice_names = weightings},
    {0},
};

const PtLearner pt_learner_knn = {"knn",
                                  "k nearest neighbours",
                                  knn_params,
                                  .multiclass = true,
                                  .fit = fit,
                                  .predict = predict,
                                  .predict_batch = predict_batch,
                                  .save = save,
                                  .load = load,
                                  .free = destroy};
