#include "suites/order/ranker.h"

#include "learn/metrics.h"
#include "learn/sort.h"
#include "suites/order/transfer_trees.h"

enum {
    REPLAY_STEP = 8, /* failing builds between two picks */
    MAX_REPLAYED = 2 * PT_REPLAY_STRIDE
};

/* A source counts as at most this many of the project's own builds. */
static const float SOURCE_BUILDS = 50;

const char *pt_order_method_name(PtOrderMethod method)
{
    return (const char *const[]){"heuristic", "built-in", "local", "transferred"}[method];
}

static void free_source(gpointer data)
{
    g_free(((PtOrderSource *)data)->name);
    pt_dataset_free(((PtOrderSource *)data)->rows);
    g_free(data);
}

PtRanker *pt_ranker_new(const PtSuiteModel *model, const char *method)
{
    PtRanker *ranker = g_new0(PtRanker, 1);
    ranker->model = *model;
    ranker->sources = g_ptr_array_new_with_free_func(free_source);
    for (PtOrderMethod each = 0; each < PT_METHOD_COUNT; each++) {
        ranker->scores[each] = NAN;
        if (g_strcmp0(method, pt_order_method_name(each)) == 0) {
            ranker->method = each;
            ranker->forced = true;
        }
    }
    return ranker;
}

void pt_ranker_free(PtRanker *ranker)
{
    if (!ranker)
        return;
    g_ptr_array_unref(ranker->sources);
    pt_classifier_free(ranker->trees);
    g_free(ranker);
}

void pt_ranker_add_source(PtRanker *ranker, const char *name, const PtSuiteMemory *source)
{
    PtOrderSource *added = g_new0(PtOrderSource, 1);
    added->name = g_strdup(name);
    added->gain = NAN;
    added->kept = source->past.order.builds > 0;
    pt_lessons_merge(&added->lessons, &source->past.order,
                     SOURCE_BUILDS / MAX(source->past.order.builds, SOURCE_BUILDS));
    added->rows = pt_dataset_new_dense(PT_TEST_FEATURE_COUNT);
    pt_transfer_rows_add(added->rows, source->samples, 0, source->samples->len);
    g_ptr_array_add(ranker->sources, added);
}

static PtWeights adapt(const PtLessons *lessons, const PtWeights *prior)
{
    return pt_lessons_solve(lessons, PT_TEST_FEATURE_COUNT, prior, PT_ORDER_STIFFNESS);
}

static PtWeights fit(const PtRanker *ranker, PtOrderMethod method, const PtLessons *own)
{
    if (method == PT_METHOD_HEURISTIC)
        return pt_heuristic_weights;
    if (method == PT_METHOD_BUILT_IN)
        return ranker->model.order;
    if (method == PT_METHOD_LOCAL)
        return adapt(own, &pt_heuristic_weights);
    PtLessons all = *own;
    for (guint i = 0; i < ranker->sources->len; i++) {
        const PtOrderSource *source = ranker->sources->pdata[i];
        if (source->kept)
            pt_lessons_merge(&all, &source->lessons, 1);
    }
    return adapt(&all, &ranker->model.order);
}

/* From the kept sources and the project's first `samples`; NULL if no source is kept. */
static PtClassifier *fit_trees(const PtRanker *ranker, const PtSuiteMemory *memory, unsigned samples)
{
    g_autoptr(PtDataset) sources = pt_dataset_new_dense(PT_TEST_FEATURE_COUNT);
    for (guint i = 0; i < ranker->sources->len; i++) {
        const PtOrderSource *source = ranker->sources->pdata[i];
        if (source->kept)
            pt_dataset_append(sources, source->rows);
    }
    g_autoptr(PtDataset) own = pt_dataset_new_dense(PT_TEST_FEATURE_COUNT);
    pt_transfer_rows_add(own, memory->samples, 0, samples);
    return sources->n_rows ? pt_transfer_trees_fit(sources, own) : NULL;
}

/* Scores each recent failing build by weights from the checkpoint before it, and returns the mean. */
static double replay(const PtRanker *ranker, PtOrderMethod method, const PtSuiteMemory *memory, bool with_trees,
                     double *scores)
{
    PtWeights weights = {0};
    g_autoptr(PtClassifier) trees = NULL;
    double sum = 0;
    for (unsigned i = 0; i < ranker->replayed; i++) {
        if (i % PT_REPLAY_STRIDE == 0) {
            weights = fit(ranker, method, &memory->past.checkpoints[i / PT_REPLAY_STRIDE]);
            pt_classifier_free(trees);
            trees = with_trees ? fit_trees(ranker, memory, i) : NULL;
        }
        const PtBuildSample *sample = memory->samples->pdata[i];
        float priorities[PT_SAMPLE_ROWS];
        pt_sample_score(sample, &weights, priorities);
        if (trees)
            pt_transfer_trees_blend(trees, (const float *)sample->features, sample->time, sample->count, priorities);
        scores[i] = pt_sample_apfdc(sample, priorities);
        sum += scores[i];
    }
    return sum / ranker->replayed;
}

static int by_gain(gconstpointer first, gconstpointer second)
{
    double a = (*(PtOrderSource *const *)first)->gain, b = (*(PtOrderSource *const *)second)->gain;
    return (a < b) - (a > b);
}

static void rank_sources(PtRanker *ranker, const PtSuiteMemory *memory)
{
    PtOrderSource **sources = (PtOrderSource **)ranker->sources->pdata;
    double scores[MAX_REPLAYED];
    for (guint i = 0; i < ranker->sources->len; i++)
        sources[i]->kept = false;
    double without = replay(ranker, PT_METHOD_TRANSFERRED, memory, false, scores);
    for (guint i = 0; i < ranker->sources->len; i++) {
        sources[i]->kept = true;
        sources[i]->gain = replay(ranker, PT_METHOD_TRANSFERRED, memory, false, scores) - without;
        sources[i]->kept = false;
    }
    for (guint i = 0; i < ranker->sources->len; i++)
        sources[i]->kept = sources[i]->gain >= 0 && sources[i]->lessons.builds > 0;
    g_ptr_array_sort(ranker->sources, by_gain);
}

/* Keeps the trees if they raise the transferred method's `scores`. */
static void try_trees(PtRanker *ranker, const PtSuiteMemory *memory, double *scores)
{
    double blended[MAX_REPLAYED];
    double mean = replay(ranker, PT_METHOD_TRANSFERRED, memory, true, blended);
    g_clear_pointer(&ranker->trees, pt_classifier_free);
    if (mean <= ranker->scores[PT_METHOD_TRANSFERRED])
        return;
    ranker->trees = fit_trees(ranker, memory, ranker->replayed);
    ranker->scores[PT_METHOD_TRANSFERRED] = mean;
    memcpy(scores, blended, ranker->replayed * sizeof *scores);
}

/* A few dozen builds are a noisy judge, so another method must beat the transferred one beyond chance. */
static PtOrderMethod pick(PtRanker *ranker, const PtSuiteMemory *memory)
{
    if (ranker->sources->len)
        rank_sources(ranker, memory);
    double scores[PT_METHOD_COUNT][MAX_REPLAYED];
    for (PtOrderMethod method = 0; method < PT_METHOD_COUNT; method++)
        ranker->scores[method] = replay(ranker, method, memory, false, scores[method]);
    if (ranker->sources->len)
        try_trees(ranker, memory, scores[PT_METHOD_TRANSFERRED]);
    PtOrderMethod best = PT_METHOD_TRANSFERRED;
    for (PtOrderMethod method = 0; method < PT_METHOD_TRANSFERRED; method++)
        if (ranker->scores[method] > ranker->scores[best] &&
            pt_paired_interval(scores[method], scores[PT_METHOD_TRANSFERRED], ranker->replayed, 0).low > 0)
            best = method;
    return best;
}

static void refit(PtRanker *ranker, const PtSuiteMemory *memory)
{
    unsigned replayed = memory->samples->len / REPLAY_STEP * REPLAY_STEP;
    PtOrderMethod method = ranker->method;
    if (replayed == 0) {
        method = memory->samples->len || ranker->sources->len ? PT_METHOD_TRANSFERRED : PT_METHOD_BUILT_IN;
    } else if (replayed != ranker->replayed) {
        ranker->replayed = replayed;
        method = pick(ranker, memory);
    }
    if (!ranker->forced)
        ranker->method = method;
    ranker->weights = fit(ranker, ranker->method, &memory->past.order);
    ranker->fitted_at = memory->past.failing_builds + 1;
}

void pt_ranker_shares(PtRanker *ranker, const PtSuiteMemory *memory, const PtSlate *slate, float *shares)
{
    if (ranker->fitted_at != memory->past.failing_builds + 1)
        refit(ranker, memory);
    for (size_t i = 0; i < slate->count; i++)
        shares[i] = pt_weights_score(&ranker->weights, slate->features[i], PT_TEST_FEATURE_COUNT);
    if (ranker->trees && ranker->method == PT_METHOD_TRANSFERRED) {
        g_autofree float *times = g_new(float, slate->count);
        for (size_t i = 0; i < slate->count; i++)
            times[i] = slate->rows[i].seconds;
        pt_transfer_trees_blend(ranker->trees, (const float *)slate->features, times, slate->count, shares);
    }
    float top = -INFINITY;
    for (size_t i = 0; i < slate->count; i++) {
        shares[i] -= slate->features[i][PT_TEST_SPEED]; /* from failures per second to failures */
        top = MAX(top, shares[i]);
    }
    double sum = 0;
    for (size_t i = 0; i < slate->count; i++) {
        shares[i] = expf(MAX(shares[i] - top, -40));
        sum += (double)shares[i];
    }
    for (size_t i = 0; i < slate->count; i++)
        shares[i] /= (float)sum;
}

float pt_ranker_forecast(const PtRanker *ranker, const PtSuiteMemory *memory, const PtSlate *slate)
{
    PtWeights weights = pt_lessons_solve(&memory->past.forecast, PT_BUILD_FEATURE_COUNT, &ranker->model.forecast,
                                         PT_FORECAST_STIFFNESS);
    return pt_sigmoid(pt_weights_score(&weights, slate->build_features, PT_BUILD_FEATURE_COUNT));
}

float pt_expected_failures(const PtSuiteMemory *memory, size_t count)
{
    return 1 + (float)(count - 1) * memory->past.density.observed / (memory->past.density.expected + 0.5F);
}

void pt_order_by_priority(const float *priorities, const uint32_t *ties, size_t count, uint32_t *order)
{
    g_autofree PtKeyed *keyed = g_new(PtKeyed, count);
    for (uint32_t i = 0; i < count; i++)
        keyed[i] = (PtKeyed){pt_float_key(-priorities[i]), i};
    pt_sort_keyed(keyed, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (uint32_t key = keyed[start].key; end < count && keyed[end].key == key; end++)
            keyed[end].key = ties[keyed[end].payload];
        if (end - start > 1)
            pt_sort_keyed(keyed + start, end - start);
    }
    for (size_t i = 0; i < count; i++)
        order[i] = keyed[i].payload;
}
