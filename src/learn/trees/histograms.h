/* Finds splits from histograms of all columns that are kept per node, so that a node's larger child costs only a
 * subtraction. It suits trees of few leaves: boosting. */
#pragma once

#include "learn/random.h"
#include "learn/trees/rows.h"

typedef struct PtHistograms PtHistograms;

/* `directions` is per column, or NULL if no value is bounded. */
PtHistograms *pt_histograms_new(const PtRows *rows, const int8_t *directions);
void pt_histograms_free(PtHistograms *histograms);

/* From now on each column offers a node one cut, drawn from `random`, in place of all. */
void pt_histograms_draw_cuts(PtHistograms *histograms, PtRandom *random);

/* Lends room for one node's histogram, until it is given back. */
PtSum *pt_histograms_take(PtHistograms *histograms);
void pt_histograms_give_back(PtHistograms *histograms, PtSum *histogram);

typedef struct {
    PtSum *histogram;
    const PtSplitRule *rule; /* NULL if it will not be split */
    PtSplit *split;
} PtHistogramNode;

/* Fills the histogram of `built` from its rows, over the columns that are `usable`. The histogram of `sibling`, unless
 * NULL, is their parent's and becomes its own. Sets the best split of each. */
void pt_histograms_search(PtHistograms *histograms, const bool *usable, PtSpan span, PtSum total, PtHistogramNode built,
                          PtHistogramNode sibling);
