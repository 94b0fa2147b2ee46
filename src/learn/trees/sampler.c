/* Each sampled column's rows are summed into bins, and only the bins that hold rows become candidates. Those of many
 * columns are rated together, since in the small nodes that make up most of a deep tree one column has only a few. */
#include "learn/trees/sampler.h"

#include <string.h>

enum {
    FEW_ROWS = 80, /* below this, marking the bins in use is cheaper than looking through all */
    MAX_CANDIDATES = 2048,
    COLUMN_CANDIDATES = 2 * 256,
};

/* The candidates of one column, from `first` on: one after each bin in use, then again with missing values left. */
typedef struct {
    uint32_t column, first, n_used;
    bool missing_seen;
} Run;

struct PtSampler {
    const PtRows *rows;
    const int8_t *column_directions;
    uint32_t *columns; /* shuffled as they are drawn */
    PtSum *bins;       /* zero between uses; sparse data has all columns' */
    PtSum *node_sums;  /* dense: of the node's rows, in order */
    uint32_t *touched; /* sparse: columns met in the node's rows */
    bool *is_touched;

    const PtSplitRule *rule;
    PtSplit best;
    uint32_t n_candidates, n_runs;
    PtSum lefts[MAX_CANDIDATES];
    uint8_t last_bins[MAX_CANDIDATES];
    int8_t directions[MAX_CANDIDATES];
    Run runs[MAX_CANDIDATES];
};

PtSampler *pt_sampler_new(const PtRows *rows, const int8_t *directions)
{
    const PtBins *bins = rows->bins;
    PtSampler *sampler = g_new0(PtSampler, 1);
    sampler->rows = rows;
    sampler->column_directions = directions;
    sampler->bins = g_new0(PtSum, MAX(bins->sparse ? bins->n_bins : 0, 256));
    if (bins->sparse) {
        sampler->touched = g_new(uint32_t, bins->n_columns + 1);
        sampler->is_touched = g_new0(bool, bins->n_columns + 1);
    } else {
        sampler->node_sums = g_new(PtSum, bins->n_rows + 1);
    }
    return sampler;
}

void pt_sampler_free(PtSampler *sampler)
{
    if (!sampler)
        return;
    g_free(sampler->columns);
    g_free(sampler->bins);
    g_free(sampler->node_sums);
    g_free(sampler->touched);
    g_free(sampler->is_touched);
    g_free(sampler);
}

void pt_sampler_reset(PtSampler *sampler)
{
    g_free(sampler->columns);
    sampler->columns = pt_range_new(sampler->rows->bins->n_columns);
}

static void rate_candidates(PtSampler *sampler)
{
    size_t winner =
        pt_best_candidate(sampler->rule, sampler->lefts, sampler->column_directions ? sampler->directions : NULL,
                          sampler->n_candidates, &sampler->best.merit);
    if (winner < sampler->n_candidates) {
        const Run *run = sampler->runs + sampler->n_runs - 1;
        while (run->first > winner)
            run--;
        PtSplit *best = &sampler->best;
        uint32_t place = (uint32_t)winner - run->first;
        const uint8_t *used = sampler->last_bins + run->first;
        best->column = run->column;
        best->left = sampler->lefts[winner];
        best->missing_seen = run->missing_seen;
        best->missing_left = place >= run->n_used;
        place -= best->missing_left ? run->n_used : 0;
        /* Cut midway through the empty bins, as an exact tree cuts midway between values. */
        best->bin = place + 1 < run->n_used ? (used[place] + used[place + 1] - 1U) / 2
                                            : sampler->rows->bins->columns[run->column].n_cuts;
    }
    sampler->n_candidates = sampler->n_runs = 0;
}

/* The next `n_used` candidates have been written; `missing` is the rest of the node. */
static inline void end_run(PtSampler *sampler, uint32_t column, uint32_t n_used, PtSum missing)
{
    if (n_used + (missing != 0) < 2)
        return;
    uint32_t first = sampler->n_candidates, count = missing ? 2 * n_used - 1 : n_used;
    for (uint32_t i = n_used; i < count; i++)
        sampler->lefts[first + i] = sampler->lefts[first + i - n_used] + missing;
    if (sampler->column_directions)
        memset(sampler->directions + first, sampler->column_directions[column], count);
    sampler->runs[sampler->n_runs++] = (Run){column, first, n_used, missing != 0};
    sampler->n_candidates += count;
    if (sampler->n_candidates + COLUMN_CANDIDATES > MAX_CANDIDATES)
        rate_candidates(sampler);
}

static inline PtSum take(PtSum *bin)
{
    PtSum sum = *bin;
    *bin = 0;
    return sum;
}

static void offer_all_bins(PtSampler *sampler, uint32_t c, PtSum *bins)
{
    uint32_t n_cuts = sampler->rows->bins->columns[c].n_cuts, n_used = 0;
    PtSum *lefts = sampler->lefts + sampler->n_candidates, running = 0;
    uint8_t *last_bins = sampler->last_bins + sampler->n_candidates;
    for (uint32_t bin = 0; bin <= n_cuts; bin++) {
        PtSum sum = take(bins + bin);
        lefts[n_used] = running += sum;
        last_bins[n_used] = (uint8_t)bin;
        n_used += sum != 0;
    }
    end_run(sampler, c, n_used, take(bins + n_cuts + 1));
}

static void offer_marked_bins(PtSampler *sampler, uint32_t c, uint64_t *marks)
{
    uint32_t missing_bin = pt_missing_bin(&sampler->rows->bins->columns[c]), n_used = 0;
    PtSum *lefts = sampler->lefts + sampler->n_candidates, running = 0;
    uint8_t *last_bins = sampler->last_bins + sampler->n_candidates;
    marks[missing_bin / 64] &= ~(UINT64_C(1) << missing_bin % 64);
    for (uint32_t word = 0; word < 4; word++) {
        for (uint64_t left = marks[word]; left; left &= left - 1) {
            uint32_t bin = word * 64 + (uint32_t)__builtin_ctzll(left);
            lefts[n_used] = running += take(sampler->bins + bin);
            last_bins[n_used++] = (uint8_t)bin;
        }
    }
    end_run(sampler, c, n_used, take(sampler->bins + missing_bin));
}

static void offer_dense_column(PtSampler *sampler, uint32_t c, PtSpan span)
{
    PtColumnView view = pt_bins_view(sampler->rows->bins, c, span.count);
    const uint32_t *order = sampler->rows->order + span.start;
    const PtSum *sums = sampler->node_sums;
    PtSum *restrict bins = sampler->bins;
    if (span.count >= FEW_ROWS || span.count >= sampler->rows->bins->columns[c].n_cuts) {
#pragma GCC unroll 4
        for (size_t i = 0; i < span.count; i++)
            bins[view.first[order[i] * view.stride]] += sums[i];
        offer_all_bins(sampler, c, bins);
        return;
    }
    uint64_t marks[4] = {0};
    for (size_t i = 0; i < span.count; i++) {
        uint8_t bin = view.first[order[i] * view.stride];
        bins[bin] += sums[i];
        marks[bin / 64] |= UINT64_C(1) << bin % 64;
    }
    offer_marked_bins(sampler, c, marks);
}

static void offer_sparse_column(PtSampler *sampler, uint32_t c, PtSpan span)
{
    const PtRows *rows = sampler->rows;
    const PtColumn *column = &rows->bins->columns[c];
    const uint32_t *entry_rows = rows->bins->entry_rows + column->first_entry;
    const uint8_t *entry_bins = rows->bins->by_column + column->first_entry;
    PtSum *restrict bins = sampler->bins, stored = 0;
    for (size_t i = 0; i < column->n_entries; i++) {
        PtSum sum = rows->sums[entry_rows[i]] & -(PtSum)(rows->places[entry_rows[i]] - span.start < span.count);
        bins[entry_bins[i]] += sum;
        stored += sum;
    }
    if (!stored)
        return;
    bins[column->zero_bin] += sampler->rule->total - stored;
    offer_all_bins(sampler, c, bins);
}

static void search_by_column(PtSampler *sampler, const bool *usable, uint32_t wanted, PtSpan span, PtRandom *random)
{
    const PtRows *rows = sampler->rows;
    uint32_t n_columns = rows->bins->n_columns;
    for (size_t i = 0; !rows->bins->sparse && i < span.count; i++)
        sampler->node_sums[i] = rows->sums[rows->order[span.start + i]];
    for (uint32_t drawn = 0; drawn < n_columns && sampler->best.merit == 0;) {
        uint32_t count = drawn ? 1 : MIN(wanted, n_columns);
        pt_random_shuffle(random, sampler->columns + drawn, n_columns - drawn, count);
        for (; count > 0; count--) {
            uint32_t c = sampler->columns[drawn++];
            if (usable[c])
                (rows->bins->sparse ? offer_sparse_column : offer_dense_column)(sampler, c, span);
        }
        if (sampler->n_candidates > 0)
            rate_candidates(sampler);
    }
}

/* A column is in the sample when its number times `salt` falls below `limit`. */
static uint32_t sum_sampled_entries(PtSampler *sampler, PtSpan span, uint32_t salt, uint64_t limit)
{
    const PtRows *rows = sampler->rows;
    const PtBins *bins = rows->bins;
    uint32_t n_touched = 0;
    for (const uint32_t *row = rows->order + span.start; row < rows->order + span.start + span.count; row++) {
        for (size_t i = bins->row_starts[*row], end = bins->row_starts[*row + 1]; i < end; i++) {
            uint32_t c = bins->bin_columns[bins->row_bins[i]];
            if ((uint32_t)((c + salt) * (salt | 1)) >= limit)
                continue;
            sampler->bins[bins->row_bins[i]] += rows->sums[*row];
            sampler->touched[n_touched] = c;
            n_touched += !sampler->is_touched[c];
            sampler->is_touched[c] = true;
        }
    }
    return n_touched;
}

/* For a sparse node whose rows hold fewer values than the sampled columns would. */
static void search_by_row(PtSampler *sampler, const bool *usable, uint32_t wanted, PtSpan span, PtRandom *random)
{
    const PtBins *bins = sampler->rows->bins;
    for (uint64_t limit = ((uint64_t)wanted << 32) / bins->n_columns + 1;; limit *= 2) {
        uint32_t n_touched = sum_sampled_entries(sampler, span, (uint32_t)pt_random_next(random), limit);
        for (uint32_t i = 0; i < n_touched; i++) {
            uint32_t c = sampler->touched[i];
            const PtColumn *column = &bins->columns[c];
            PtSum *own = sampler->bins + column->first_bin, zeros = sampler->rule->total;
            for (uint32_t bin = 0; bin <= pt_missing_bin(column); bin++)
                zeros -= own[bin];
            own[column->zero_bin] += zeros;
            sampler->is_touched[c] = false;
            if (usable[c])
                offer_all_bins(sampler, c, own);
            else
                memset(own, 0, (pt_missing_bin(column) + 1) * sizeof *own);
        }
        rate_candidates(sampler);
        if (sampler->best.merit > 0 || limit > UINT32_MAX)
            return;
    }
}

PtSplit pt_sampler_search(PtSampler *sampler, const bool *usable, uint32_t wanted, PtSpan span, const PtSplitRule *rule,
                          PtRandom *random)
{
    const PtBins *bins = sampler->rows->bins;
    sampler->rule = rule;
    sampler->best = (PtSplit){0};
    if (bins->sparse && (uint64_t)span.count * bins->n_columns < (uint64_t)wanted * bins->n_rows * 4 &&
        bins->n_columns > 0)
        search_by_row(sampler, usable, wanted, span, random);
    else
        search_by_column(sampler, usable, wanted, span, random);
    return sampler->best;
}
