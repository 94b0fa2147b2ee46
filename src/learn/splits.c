#include "learn/splits.h"

#include "base/compare.h"
#include "learn/random.h"
#include "learn/sort.h"

#include <string.h>

static PtFolds *folds_new(unsigned count)
{
    PtFolds *folds = g_new0(PtFolds, 1);
    folds->folds = g_new0(PtFold, count);
    return folds;
}

void pt_folds_free(PtFolds *folds)
{
    if (!folds)
        return;
    for (unsigned i = 0; i < folds->count; i++) {
        g_free(folds->folds[i].train);
        g_free(folds->folds[i].test);
    }
    g_free(folds->folds);
    g_free(folds);
}

double pt_folds_test_over_train(const PtFolds *folds)
{
    double sum = 0;
    for (unsigned i = 0; i < folds->count; i++)
        sum += (double)folds->folds[i].n_test / (double)folds->folds[i].n_train;
    return sum / folds->count;
}

static bool check_count(unsigned count, unsigned fewest, size_t available, const char *what, GError **error)
{
    if (count < fewest || count > PT_MAX_FOLDS)
        return pt_fail(error, PT_ERROR_USAGE, "the number of folds must be from %u to %u", fewest, PT_MAX_FOLDS);
    return available >= count ||
           pt_fail(error, PT_ERROR_INPUT, "%u folds need as many %s, and there are only %zu; lower --folds", count,
                   what, available);
}

/* `tested_in` gives each row's fold. */
static PtFolds *gather_folds(const uint8_t *tested_in, size_t n_rows, unsigned count)
{
    PtFolds *folds = folds_new(count);
    for (; folds->count < count; folds->count++) {
        PtFold *fold = &folds->folds[folds->count];
        size_t n_test = 0;
        for (size_t row = 0; row < n_rows; row++)
            n_test += tested_in[row] == folds->count;
        *fold = (PtFold){g_new(uint32_t, n_rows - n_test + 1), g_new(uint32_t, n_test + 1), 0, 0};
        for (uint32_t row = 0; row < n_rows; row++)
            *(tested_in[row] == folds->count ? &fold->test[fold->n_test++] : &fold->train[fold->n_train++]) = row;
    }
    return folds;
}

/* Returns 0 to count - 1 sorted by `keys`, and at random among equal ones. */
static PtKeyed *shuffle_by_key(const uint32_t *keys, size_t count, uint64_t seed)
{
    g_autofree uint32_t *items = pt_range_new(count);
    PtRandom random = pt_random(seed, 0);
    pt_random_shuffle(&random, items, count, count);
    PtKeyed *order = g_new(PtKeyed, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = (PtKeyed){keys[items[i]], items[i]};
    pt_sort_keyed(order, count);
    return order;
}

PtFolds *pt_folds_stratified(const uint32_t *labels, size_t n_rows, G_GNUC_UNUSED uint32_t n_classes, unsigned count,
                             uint64_t seed, GError **error)
{
    if (!check_count(count, 2, n_rows, "rows", error))
        return NULL;
    g_autofree PtKeyed *order = shuffle_by_key(labels, n_rows, seed);
    g_autofree uint8_t *tested_in = g_new(uint8_t, n_rows);
    for (size_t i = 0; i < n_rows; i++)
        tested_in[order[i].payload] = (uint8_t)(i % count);
    return gather_folds(tested_in, n_rows, count);
}

/* The fold that so far holds least of these rows' classes, each counted as a share of its total. */
static uint8_t emptiest_fold(const PtKeyed *rows, size_t size, const uint32_t *labels, const double *totals,
                             const double *held, const size_t *sizes, unsigned count)
{
    double crowding[PT_MAX_FOLDS] = {0};
    for (size_t i = 0; i < size; i++) {
        size_t label = labels[rows[i].payload];
        for (unsigned fold = 0; fold < count; fold++)
            crowding[fold] += held[label * count + fold] / (totals[label] * totals[label]);
    }
    unsigned best = 0;
    for (unsigned fold = 1; fold < count; fold++)
        if (crowding[fold] < crowding[best] || (crowding[fold] == crowding[best] && sizes[fold] < sizes[best]))
            best = fold;
    return (uint8_t)best;
}

PtFolds *pt_folds_by_group(const uint32_t *labels, const uint32_t *groups, size_t n_rows, uint32_t n_classes,
                           unsigned count, uint64_t seed, GError **error)
{
    g_autofree PtKeyed *rows = shuffle_by_key(groups, n_rows, seed);
    g_autofree size_t *starts = g_new(size_t, n_rows + 1);
    g_autofree double *totals = g_new0(double, n_classes);
    size_t n_groups = 0;
    for (size_t i = 0; i < n_rows; i++) {
        if (i == 0 || rows[i].key != rows[i - 1].key)
            starts[n_groups++] = i;
        totals[labels[i]]++;
    }
    starts[n_groups] = n_rows;
    if (!check_count(count, 2, n_groups, "groups", error))
        return NULL;

    /* The largest groups are placed first, which leaves the small ones to even things out. */
    g_autofree uint32_t *smallness = g_new(uint32_t, n_groups + 1);
    for (size_t group = 0; group < n_groups; group++)
        smallness[group] = ~(uint32_t)(starts[group + 1] - starts[group]);
    g_autofree PtKeyed *order = shuffle_by_key(smallness, n_groups, seed);
    g_autofree double *held = g_new0(double, (size_t)n_classes *count);
    g_autofree uint8_t *tested_in = g_new(uint8_t, n_rows);
    size_t sizes[PT_MAX_FOLDS] = {0};
    for (size_t i = 0; i < n_groups; i++) {
        const PtKeyed *members = rows + starts[order[i].payload];
        size_t size = ~order[i].key;
        uint8_t fold = emptiest_fold(members, size, labels, totals, held, sizes, count);
        sizes[fold] += size;
        for (size_t member = 0; member < size; member++) {
            tested_in[members[member].payload] = fold;
            held[(size_t)labels[members[member].payload] * count + fold]++;
        }
    }
    return gather_folds(tested_in, n_rows, count);
}

static int compare_times(const void *first, const void *second, void *data)
{
    const double *times = data;
    double a = times[*(const uint32_t *)first], b = times[*(const uint32_t *)second];
    return PT_COMPARE(a, b);
}

static bool starts_a_time(const double *times, const uint32_t *order, size_t place)
{
    return !times || times[order[place]] != times[order[place - 1]];
}

PtFolds *pt_folds_in_time(const double *times, size_t n_rows, unsigned count, GError **error)
{
    if (!check_count(count, 1, n_rows / 2, "rows in the later half", error))
        return NULL;
    g_autofree uint32_t *order = pt_range_new(n_rows);
    if (times)
        g_qsort_with_data(order, (int)n_rows, sizeof *order, compare_times, (void *)times);

    size_t half = n_rows - n_rows / 2, start = half;
    while (start > 0 && !starts_a_time(times, order, start))
        start--;
    while (start < n_rows && (start == 0 || !starts_a_time(times, order, start)))
        start++;
    if (start == n_rows) {
        pt_error_set(error, PT_ERROR_INPUT,
                     "all rows have the same time, so none can be tested on later ones; leave out --time");
        return NULL;
    }
    PtFolds *folds = folds_new(count);
    for (unsigned period = 1; period <= count; period++) {
        size_t end = half + (n_rows - half) * period / count;
        while (end > start && end < n_rows && !starts_a_time(times, order, end))
            end++;
        if (end <= start)
            continue;
        folds->folds[folds->count++] =
            (PtFold){g_memdup2(order, start * sizeof *order), g_memdup2(order + start, (end - start) * sizeof *order),
                     start, end - start};
        start = end;
    }
    return folds;
}
