#include "learn/metrics.h"
#include "learn/random.h"
#include "learn/sort.h"

#include <math.h>

/* The 97.5% point of Student's t: exact up to 4 degrees of freedom, then its series about the normal's. */
static double student_t(size_t degrees)
{
    static const double few[] = {12.706205, 4.302653, 3.182446, 2.776445};
    if (degrees <= G_N_ELEMENTS(few))
        return few[degrees - 1];
    double x = 1 / (double)degrees;
    return 1.959964 + x * (2.372271 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

PtInterval pt_paired_interval(const double *first, const double *second, size_t count, double test_over_train)
{
    double mean = 0, squares = 0, n = (double)count;
    for (size_t i = 0; i < count; i++)
        mean += (first[i] - second[i]) / n;
    if (count < 2)
        return (PtInterval){mean, -INFINITY, INFINITY};
    for (size_t i = 0; i < count; i++)
        squares += pow(first[i] - second[i] - mean, 2);
    double reach = student_t(count - 1) * sqrt(squares / (n - 1) * (1 / n + test_over_train));
    return (PtInterval){mean, mean - reach, mean + reach};
}

static double difference(PtMetric metric, PtScored first, const float *second_scores)
{
    PtScored second = first;
    second.scores = second_scores;
    return metric(first) - metric(second);
}

PtInterval pt_paired_bootstrap(PtMetric metric, PtScored first, const float *second_scores, unsigned rounds,
                               uint64_t seed)
{
    g_autofree float *weights = g_new(float, first.count + 1);
    g_autofree PtKeyed *differences = g_new(PtKeyed, rounds + 1);
    PtScored sample = first;
    sample.weights = weights;
    PtRandom random = pt_random(seed, 0);
    size_t count = 0;
    for (unsigned round = 0; round < rounds; round++) {
        memset(weights, 0, first.count * sizeof *weights);
        for (size_t i = 0; i < first.count; i++) {
            uint32_t row = pt_random_below(&random, (uint32_t)first.count);
            weights[row] += (float)pt_scored_weight(first, row);
        }
        double value = difference(metric, sample, second_scores);
        if (!isnan(value))
            differences[count++] = (PtKeyed){pt_float_key((float)value), 0};
    }
    PtInterval interval = {difference(metric, first, second_scores), -INFINITY, INFINITY};
    if (count > 0) {
        pt_sort_keyed(differences, count);
        interval.low = pt_key_float(differences[count / 40].key);
        interval.high = pt_key_float(differences[count - 1 - count / 40].key);
    }
    return interval;
}
