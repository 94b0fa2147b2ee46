/* Kernel mean matching (Huang et al., NIPS 2006): the source weights b that bring the source's mean closest to the
 * target's in the feature space of a Gaussian kernel K,
 *
 *     minimise b'Kb / 2 - k'b, where k_i = n_S * mean over the target of K(i, t),
 *     with 0 <= b <= bound and |mean(b) - 1| <= 1 - 1 / sqrt(n_S).
 *
 * That costs n_S squared, so each random batch of source rows is matched on its own (Miao et al., 2015), by accelerated
 * projected gradient steps (Beck and Teboulle, 2009). A row of weight w counts as w rows. */
#include "base/parallel.h"
#include "learn/products.h"
#include "learn/random.h"
#include "learn/simd.h"
#include "learn/sort.h"
#include "learn/transfer/weighting.h"

enum {
    BATCH = 256,
    MAX_TARGET = 1000,
    WIDTH_SAMPLE = 100,
    STEPS = 60,
    LANES = 16,
};

/* The rows of a batch have shares that sum to 1, which divides the problem above by n_S. */
typedef struct {
    size_t count;
    float gamma, bound;
    const float *target_shares;
    float shares[BATCH];
    float wanted[BATCH];        /* the kernel's mean over the target */
    float kernel[BATCH][BATCH]; /* [j][i] is K(i, j) times the share of j */
} Batch;

PT_VECTORIZED static void to_kernel(float *distances, size_t count, float gamma)
{
    for (size_t i = 0; i < count; i++)
        distances[i] = (float)pt_decay(distances[i] * gamma);
}

PT_VECTORIZED static float dot(const float *first, const float *second, size_t count)
{
    float lanes[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += first[i + lane] * second[i + lane];
    for (; i < count; i++)
        sum += first[i] * second[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

static void note_target(const PtProductRow *row, void *data)
{
    Batch *batch = data;
    pt_products_to_distances(row);
    to_kernel(row->products, row->count, batch->gamma);
    batch->wanted[row->query] = dot(row->products, batch->target_shares, row->count);
}

static void note_source(const PtProductRow *row, void *data)
{
    Batch *batch = data;
    pt_products_to_distances(row);
    to_kernel(row->products, row->count, batch->gamma);
    for (size_t i = 0; i < row->count; i++)
        batch->kernel[row->query][i] = row->products[i] * batch->shares[row->query];
}

/* The kernel's mean over the batch, under these weights, at each of its rows. */
PT_VECTORIZED static void find_means(const Batch *batch, const float *weights, float *restrict means)
{
    memset(means, 0, BATCH * sizeof *means);
    for (size_t j = 0; j < batch->count; j++)
        for (size_t i = 0; weights[j] != 0 && i < BATCH; i++)
            means[i] += batch->kernel[j][i] * weights[j];
}

/* Returns the mean weight. */
static float shift_into_bounds(const Batch *batch, const float *point, float shift, float *weights)
{
    for (size_t i = 0; i < batch->count; i++)
        weights[i] = CLAMP(point[i] + shift, 0, batch->bound);
    return dot(weights, batch->shares, batch->count);
}

/* The nearest weights that meet both constraints are those of one shift, found by halving. */
static void project(const Batch *batch, const float *point, float *weights)
{
    float least = 1 / sqrtf((float)batch->count), mean = shift_into_bounds(batch, point, 0, weights);
    float allowed = CLAMP(mean, least, 2 - least), low = -2 * batch->bound, high = 2 * batch->bound;
    for (int halving = 0; halving < 40 && fabsf(mean - allowed) > 1e-4F; halving++) {
        float shift = (low + high) / 2;
        mean = shift_into_bounds(batch, point, shift, weights);
        *(mean < allowed ? &low : &high) = shift;
    }
}

static void solve(const Batch *batch, float *weights)
{
    float point[BATCH], means[BATCH], next[BATCH], steepest = 0;
    for (size_t i = 0; i < batch->count; i++)
        weights[i] = point[i] = 1;
    find_means(batch, point, means);
    for (size_t i = 0; i < batch->count; i++)
        steepest = MAX(steepest, means[i]); /* bounds the kernel's largest eigenvalue */
    for (int step = 0; step < STEPS && steepest > 0; step++) {
        find_means(batch, point, means);
        for (size_t i = 0; i < batch->count; i++)
            point[i] -= (means[i] - batch->wanted[i]) / steepest;
        project(batch, point, next);
        for (size_t i = 0; i < batch->count; i++) {
            point[i] = next[i] + (next[i] - weights[i]) * (float)step / (float)(step + 3);
            weights[i] = next[i];
        }
    }
}

static void find_shares(const PtDataset *rows, float *shares)
{
    double total = 0;
    for (size_t row = 0; row < rows->n_rows; row++)
        total += rows->weights[row];
    for (size_t row = 0; row < rows->n_rows; row++)
        shares[row] = (float)(rows->weights[row] / total);
}

typedef struct {
    const PtDataset *source;
    const PtProducts *target;
    const float *target_shares;
    const uint32_t *shuffled;
    size_t n_batches;
    float gamma, bound;
    float *factors;
} Matching;

static void match_batch(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Matching *matching = data;
    size_t n_rows = matching->source->n_rows, first = n_rows * index / matching->n_batches;
    g_autofree Batch *batch = g_new0(Batch, 1);
    batch->count = n_rows * (index + 1) / matching->n_batches - first;
    batch->gamma = matching->gamma;
    batch->bound = matching->bound;
    batch->target_shares = matching->target_shares;
    g_autoptr(PtDataset) rows = pt_dataset_subset(matching->source, matching->shuffled + first, batch->count);
    find_shares(rows, batch->shares);
    g_autoptr(PtProducts) own = pt_products_new(rows);
    pt_products_each(own, rows, 1, note_source, batch);
    pt_products_each(matching->target, rows, 1, note_target, batch);
    float weights[BATCH];
    solve(batch, weights);
    for (size_t i = 0; i < batch->count; i++)
        matching->factors[matching->shuffled[first + i]] = weights[i];
}

static void note_distances(const PtProductRow *row, void *data)
{
    pt_products_to_distances(row);
    for (size_t i = 0; i < row->count; i++)
        if (row->products[i] > 1e-6F)
            g_array_append_vals(data, &(PtKeyed){pt_float_key(row->products[i]), 0}, 1);
}

/* The median squared distance between unlike source and target rows. */
static float typical_distance(const Matching *matching)
{
    size_t count = MIN(matching->source->n_rows, WIDTH_SAMPLE);
    g_autoptr(PtDataset) sample = pt_dataset_subset(matching->source, matching->shuffled, count);
    g_autoptr(GArray) distances = g_array_new(FALSE, FALSE, sizeof(PtKeyed));
    pt_products_each(matching->target, sample, 1, note_distances, distances);
    if (distances->len == 0)
        return 1;
    pt_sort_keyed(&g_array_index(distances, PtKeyed, 0), distances->len);
    return pt_key_float(g_array_index(distances, PtKeyed, distances->len / 2).key);
}

static void match_means(const PtTransferTask *task, const PtDataset *source, const PtDataset *target, float *factors)
{
    g_autofree uint32_t *shuffled = pt_range_new(source->n_rows);
    PtRandom random = pt_random(task->options.seed, 1);
    pt_random_shuffle(&random, shuffled, source->n_rows, source->n_rows);
    g_autoptr(PtProducts) products = pt_products_new(target);
    float shares[MAX_TARGET];
    find_shares(target, shares);
    Matching matching = {source, products, shares, shuffled, .n_batches = pt_block_count(source->n_rows, BATCH)};
    matching.factors = factors;
    matching.bound = (float)pt_params_get(&task->params, "bound");
    matching.gamma = 1 / (typical_distance(&matching) * (float)pt_params_get(&task->params, "kernel_width"));
    pt_parallel_for(task->options.threads, matching.n_batches, match_batch, &matching);
}

static PtClassifier *fit(const PtTransferTask *task, GError **error)
{
    return pt_fit_weighed(task, match_means, MAX_TARGET, error);
}

static const PtParamSpec params[] = {
    {"bound", "largest weight of a source row", 1000, 1, 1e6, .integer = false},
    {"kernel_width", "the kernel's width, in median squared distances", 1, 1e-3, 1e3, .integer = false},
    {0},
};

const PtTransfer pt_transfer_kmm = {"kmm",
                                    "kernel mean matching: source weights that mimic the target's spread",
                                    params,
                                    &pt_learner_boosting,
                                    .any_learner = true,
                                    .fit = fit};
