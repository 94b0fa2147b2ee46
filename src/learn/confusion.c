#include "learn/metrics.h"

#include <math.h>

PtConfusion *pt_confusion_new(uint32_t n_classes)
{
    PtConfusion *confusion = g_malloc0(sizeof *confusion + sizeof(double) * n_classes * n_classes);
    confusion->n_classes = n_classes;
    return confusion;
}

void pt_confusion_add(PtConfusion *confusion, uint32_t actual, uint32_t predicted, double weight)
{
    g_assert(actual < confusion->n_classes && predicted < confusion->n_classes);
    confusion->counts[actual * confusion->n_classes + predicted] += weight;
}

typedef struct {
    double right, actual, predicted;
} Tally;

static Tally tally_class(const PtConfusion *confusion, uint32_t label)
{
    uint32_t size = confusion->n_classes;
    Tally tally = {.right = confusion->counts[label * size + label]};
    for (uint32_t other = 0; other < size; other++) {
        tally.actual += confusion->counts[label * size + other];
        tally.predicted += confusion->counts[other * size + label];
    }
    return tally;
}

PtClassScores pt_confusion_class(const PtConfusion *confusion, uint32_t label)
{
    Tally tally = tally_class(confusion, label);
    return (PtClassScores){
        .precision = pt_ratio(tally.right, tally.predicted),
        .recall = pt_ratio(tally.right, tally.actual),
        .f1 = pt_ratio(2 * tally.right, tally.actual + tally.predicted),
        .support = tally.actual,
    };
}

static PtClassScores mean_scores(const PtConfusion *confusion, bool by_support)
{
    PtClassScores sum = {0};
    double total = 0;
    for (uint32_t label = 0; label < confusion->n_classes; label++) {
        PtClassScores scores = pt_confusion_class(confusion, label);
        double weight = by_support ? scores.support : scores.support + tally_class(confusion, label).predicted > 0;
        sum.precision += weight * scores.precision;
        sum.recall += weight * scores.recall;
        sum.f1 += weight * scores.f1;
        sum.support += scores.support;
        total += weight;
    }
    return (PtClassScores){pt_ratio(sum.precision, total), pt_ratio(sum.recall, total), pt_ratio(sum.f1, total),
                           sum.support};
}

PtClassScores pt_confusion_macro(const PtConfusion *confusion)
{
    return mean_scores(confusion, false);
}

PtClassScores pt_confusion_weighted(const PtConfusion *confusion)
{
    return mean_scores(confusion, true);
}

double pt_confusion_accuracy(const PtConfusion *confusion)
{
    return pt_confusion_weighted(confusion).recall;
}

/* Gorodkin's form, which holds for any number of classes. */
double pt_confusion_mcc(const PtConfusion *confusion)
{
    double right = 0, total = 0, chance = 0, actual_squares = 0, predicted_squares = 0;
    for (uint32_t label = 0; label < confusion->n_classes; label++) {
        Tally tally = tally_class(confusion, label);
        right += tally.right;
        total += tally.actual;
        chance += tally.actual * tally.predicted;
        actual_squares += tally.actual * tally.actual;
        predicted_squares += tally.predicted * tally.predicted;
    }
    return pt_ratio(right * total - chance,
                    sqrt((total * total - actual_squares) * (total * total - predicted_squares)));
}

double pt_confusion_gmean(const PtConfusion *confusion)
{
    double logarithms = 0, present = 0;
    for (uint32_t label = 0; label < confusion->n_classes; label++) {
        PtClassScores scores = pt_confusion_class(confusion, label);
        if (scores.support > 0) {
            logarithms += log(scores.recall);
            present++;
        }
    }
    return present > 0 ? exp(logarithms / present) : 0;
}

double pt_mcc(double true_positives, double false_positives, double false_negatives, double true_negatives)
{
    return pt_ratio(true_positives * true_negatives - false_positives * false_negatives,
                    sqrt((true_positives + false_positives) * (true_positives + false_negatives) *
                         (true_negatives + false_positives) * (true_negatives + false_negatives)));
}
