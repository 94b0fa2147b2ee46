/* Histogram splitting with sibling subtraction, as in Ke et al., "LightGBM" (2017).
 *
 * Rows are summed into scratch bins, and a node keeps those in running form: one slot per candidate split, holding
 * what it sends left. Running sums subtract as plain ones do, and are rated in one flat vector loop. A column has a
 * slot per cut; with missing values, one that parts them from the rest, and the cuts again with them on the left. */
#include "learn/trees/histograms.h"

#include "learn/simd.h"

#include <string.h>

enum {
    STRIDE = 256 + 8, /* scratch bins per dense column; a power of two would make columns collide in the cache */
    PREFETCH_ROWS = 48,
    SPARSE_BLOCK_BINS = 1 << 12,
    MIN_PARALLEL_WORK = 1 << 14,
};

typedef struct {
    uint32_t first_column, end_column;
    size_t winners[2]; /* slots, for the built node and its sibling */
    float merits[2];
} Block;

struct PtHistograms {
    const PtRows *rows;
    size_t *first_slots; /* per column, and the end */
    int8_t *directions;  /* per slot */
    GPtrArray *all, *unused;
    GArray *blocks; /* dense: the groups */
    PtSum *scratch; /* zero between uses. Dense: a group's for each worker. Sparse: all bins for each chunk of rows. */
    size_t scratch_size, n_chunks;

    PtRandom *random; /* NULL to try every cut */
    uint64_t draw_seed;
    const bool *usable;
    PtSpan span;
    PtSum total;
    PtHistogramNode nodes[2];
};

static void divide_into_blocks(PtHistograms *histograms)
{
    const PtBins *bins = histograms->rows->bins;
    histograms->blocks = g_array_new(FALSE, FALSE, sizeof(Block));
    Block block = {0};
    for (uint32_t c = 0; c < bins->n_columns; c++) {
        bool full = bins->sparse
                        ? bins->columns[c].first_bin - bins->columns[block.first_column].first_bin >= SPARSE_BLOCK_BINS
                        : (c + 1) % bins->width == 0;
        if (full || c + 1 == bins->n_columns) {
            block.end_column = c + 1;
            g_array_append_val(histograms->blocks, block);
            block.first_column = c + 1;
        }
    }
}

PtHistograms *pt_histograms_new(const PtRows *rows, const int8_t *directions)
{
    const PtBins *bins = rows->bins;
    PtHistograms *histograms = g_new0(PtHistograms, 1);
    histograms->rows = rows;
    size_t *first = histograms->first_slots = g_new0(size_t, bins->n_columns + 1);
    for (uint32_t c = 0; c < bins->n_columns; c++)
        first[c + 1] =
            first[c] + (bins->columns[c].has_missing ? 2 * bins->columns[c].n_cuts + 1 : bins->columns[c].n_cuts);
    if (directions) {
        histograms->directions = g_new(int8_t, first[bins->n_columns] + 1);
        for (uint32_t c = 0; c < bins->n_columns; c++)
            memset(histograms->directions + first[c], directions[c], first[c + 1] - first[c]);
    }
    histograms->all = g_ptr_array_new_with_free_func(g_free);
    histograms->unused = g_ptr_array_new();
    divide_into_blocks(histograms);
    histograms->scratch_size = bins->sparse ? bins->n_bins + 8 : PT_GROUP_WIDTH * STRIDE;
    histograms->scratch = g_new0(PtSum, histograms->scratch_size * pt_pool_threads(rows->pool));
    return histograms;
}

void pt_histograms_free(PtHistograms *histograms)
{
    if (!histograms)
        return;
    g_free(histograms->first_slots);
    g_free(histograms->directions);
    g_ptr_array_unref(histograms->all);
    g_ptr_array_unref(histograms->unused);
    g_array_unref(histograms->blocks);
    g_free(histograms->scratch);
    g_free(histograms);
}

void pt_histograms_draw_cuts(PtHistograms *histograms, PtRandom *random)
{
    histograms->random = random;
}

PtSum *pt_histograms_take(PtHistograms *histograms)
{
    if (histograms->unused->len > 0)
        return g_ptr_array_steal_index(histograms->unused, histograms->unused->len - 1);
    PtSum *histogram = g_new(PtSum, histograms->first_slots[histograms->rows->bins->n_columns] + 1);
    g_ptr_array_add(histograms->all, histogram);
    return histogram;
}

void pt_histograms_give_back(PtHistograms *histograms, PtSum *histogram)
{
    if (histogram)
        g_ptr_array_add(histograms->unused, histogram);
}

/* Inlined for each width, so that a row is one unrolled run of additions. */
PT_INLINE void sum_group_of(size_t width, const uint8_t *matrix, const PtRows *rows, PtSpan span,
                            PtSum *restrict scratch)
{
    const uint32_t *order = rows->order + span.start;
    const PtSum *sums = rows->sums;
    for (size_t i = 0; i < span.count; i++) {
        if (i + PREFETCH_ROWS < span.count) {
            __builtin_prefetch(matrix + order[i + PREFETCH_ROWS] * width);
            __builtin_prefetch(sums + order[i + PREFETCH_ROWS]);
        }
        const uint8_t *row = matrix + order[i] * width;
        PtSum sum = sums[order[i]];
#pragma GCC unroll 16
        for (size_t c = 0; c < width; c++)
            scratch[c * STRIDE + row[c]] += sum;
    }
}

static void sum_group(const PtRows *rows, size_t group, PtSpan span, PtSum *scratch)
{
    const uint8_t *matrix = rows->bins->by_row + group * rows->bins->n_rows * rows->bins->width;
#define WIDTH(n)                                                                                                       \
    case n:                                                                                                            \
        sum_group_of(n, matrix, rows, span, scratch);                                                                  \
        break
    switch (rows->bins->width) {
        WIDTH(2);
        WIDTH(4);
        WIDTH(6);
        WIDTH(8);
        WIDTH(10);
        WIDTH(12);
        WIDTH(14);
        WIDTH(16);
    default:
        g_assert_not_reached();
    }
#undef WIDTH
}

static void sum_sparse_chunk(size_t chunk, G_GNUC_UNUSED unsigned worker, void *data)
{
    const PtHistograms *histograms = data;
    const PtRows *rows = histograms->rows;
    const PtBins *bins = rows->bins;
    PtSum *restrict scratch = histograms->scratch + chunk * histograms->scratch_size;
    const uint32_t *order = rows->order + histograms->span.start;
    size_t end = histograms->span.count * (chunk + 1) / histograms->n_chunks;
    for (size_t i = histograms->span.count * chunk / histograms->n_chunks; i < end; i++) {
        if (i + 4 < end)
            __builtin_prefetch(bins->row_bins + bins->row_starts[order[i + 4]]);
        PtSum sum = rows->sums[order[i]];
        const uint32_t *last = bins->row_bins + bins->row_starts[order[i] + 1];
#pragma GCC unroll 4
        for (const uint32_t *bin = bins->row_bins + bins->row_starts[order[i]]; bin < last; bin++)
            scratch[*bin] += sum;
    }
}

PT_VECTORIZED static void subtract(PtSum *restrict from, const PtSum *restrict amounts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        from[i] -= amounts[i];
}

PT_VECTORIZED static void pour(PtSum *restrict to, PtSum *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += from[i];
        from[i] = 0;
    }
}

/* What `total` holds beyond the bins is the zeros that sparse rows leave out. */
static inline void run_up(const PtColumn *column, const PtSum *bins, PtSum total, PtSum *restrict slots)
{
    uint32_t n_cuts = column->n_cuts;
    PtSum running = 0;
#pragma GCC unroll 4
    for (uint32_t bin = 0; bin < n_cuts; bin++)
        slots[bin] = running += bins[bin];
    PtSum missing = bins[n_cuts + 1], zeros = total - running - bins[n_cuts] - missing;
    for (uint32_t bin = column->zero_bin; zeros && bin < n_cuts; bin++)
        slots[bin] += zeros;
    if (!column->has_missing)
        return;
    slots[n_cuts] = total - missing;
    for (uint32_t bin = 0; bin < n_cuts; bin++)
        slots[n_cuts + 1 + bin] = slots[bin] + missing;
}

static void fill_slots(const PtHistograms *histograms, size_t index, unsigned worker)
{
    const PtBins *bins = histograms->rows->bins;
    const Block *block = &g_array_index(histograms->blocks, Block, index);
    PtSum *scratch = histograms->scratch;
    size_t size = (size_t)bins->width * STRIDE;
    uint32_t first_bin = bins->columns[block->first_column].first_bin;
    if (bins->sparse) {
        scratch += first_bin;
        size = (block->end_column < bins->n_columns ? bins->columns[block->end_column].first_bin : bins->n_bins) -
               first_bin;
        for (size_t chunk = 1; chunk < histograms->n_chunks; chunk++)
            pour(scratch, scratch + chunk * histograms->scratch_size, size);
    } else {
        scratch += worker * histograms->scratch_size;
        sum_group(histograms->rows, index, histograms->span, scratch);
    }
    for (uint32_t c = block->first_column; c < block->end_column; c++) {
        const PtColumn *column = &bins->columns[c];
        const PtSum *own =
            scratch + (bins->sparse ? column->first_bin - first_bin : (c - block->first_column) * STRIDE);
        PtSum *slots = histograms->nodes[0].histogram + histograms->first_slots[c];
        if (histograms->usable[c])
            run_up(column, own, histograms->total, slots);
        else
            memset(slots, 0, (histograms->first_slots[c + 1] - histograms->first_slots[c]) * sizeof *slots);
    }
    memset(scratch, 0, size * sizeof *scratch);
}

/* How many of a column's cuts send less than `hessian` left. */
static uint32_t cuts_below(const PtSum *slots, uint32_t n_cuts, int32_t hessian)
{
    uint32_t low = 0;
    for (uint32_t span = n_cuts + 1; span > 1; span -= span / 2)
        low += pt_sum_hessian(slots[low + span / 2 - 1]) < hessian ? span / 2 : 0;
    return low;
}

/* Geurts, Ernst and Wehenkel, "Extremely randomized trees" (2006); we draw among the cuts that leave room for both
 * leaves. */
static void search_drawn_cuts(const PtHistograms *histograms, Block *block, int n)
{
    const PtHistogramNode *node = &histograms->nodes[n];
    int32_t least = node->rule->min_hessian, most = pt_sum_hessian(node->rule->total) - least;
    for (uint32_t c = block->first_column; c < block->end_column; c++) {
        if (!histograms->usable[c])
            continue;
        const PtColumn *column = &histograms->rows->bins->columns[c];
        size_t first = histograms->first_slots[c];
        uint32_t low = cuts_below(node->histogram + first, column->n_cuts, least);
        uint32_t end = cuts_below(node->histogram + first, column->n_cuts, most + 1);
        PtRandom random = pt_random(histograms->draw_seed + (unsigned)n, c);
        size_t cut = first + (end > low ? low + pt_random_below(&random, end - low) : 0);
        size_t slots[] = {first + column->n_cuts, cut, cut + column->n_cuts + 1};
        for (int i = !column->has_missing; i < (column->n_cuts ? 2 + column->has_missing : 1); i++)
            if (pt_best_candidate(node->rule, node->histogram + slots[i],
                                  histograms->directions ? histograms->directions + slots[i] : NULL, 1,
                                  &block->merits[n]) == 0)
                block->winners[n] = slots[i];
    }
}

static void search_block(size_t index, unsigned worker, void *data)
{
    const PtHistograms *histograms = data;
    fill_slots(histograms, index, worker);

    Block *block = &g_array_index(histograms->blocks, Block, index);
    size_t first = histograms->first_slots[block->first_column];
    size_t count = histograms->first_slots[block->end_column] - first;
    const PtHistogramNode *nodes = histograms->nodes;
    if (nodes[1].rule)
        subtract(nodes[1].histogram + first, nodes[0].histogram + first, count);
    const int8_t *directions = histograms->directions ? histograms->directions + first : NULL;
    for (int n = 0; n < 2; n++) {
        block->merits[n] = 0;
        if (nodes[n].rule && histograms->random)
            search_drawn_cuts(histograms, block, n);
        else if (nodes[n].rule)
            block->winners[n] = first + pt_best_candidate(nodes[n].rule, nodes[n].histogram + first, directions, count,
                                                          &block->merits[n]);
    }
}

static PtSplit best_of_blocks(const PtHistograms *histograms, int n)
{
    const Block *best = NULL;
    for (unsigned i = 0; i < histograms->blocks->len; i++) {
        const Block *block = &g_array_index(histograms->blocks, Block, i);
        if (block->merits[n] > (best ? best->merits[n] : 0))
            best = block;
    }
    if (!best)
        return (PtSplit){0};

    PtSplit split = {.merit = best->merits[n], .column = best->first_column};
    while (histograms->first_slots[split.column + 1] <= best->winners[n])
        split.column++;
    const PtColumn *column = &histograms->rows->bins->columns[split.column];
    const PtSum *slots = histograms->nodes[n].histogram + histograms->first_slots[split.column];
    uint32_t slot = (uint32_t)(best->winners[n] - histograms->first_slots[split.column]);
    split.left = slots[slot];
    split.missing_left = slot > column->n_cuts;
    split.missing_seen = column->has_missing && slots[column->n_cuts] != histograms->nodes[n].rule->total;
    split.bin = split.missing_left ? slot - column->n_cuts - 1 : slot;
    return split;
}

void pt_histograms_search(PtHistograms *histograms, const bool *usable, PtSpan span, PtSum total, PtHistogramNode built,
                          PtHistogramNode sibling)
{
    const PtBins *bins = histograms->rows->bins;
    histograms->draw_seed = histograms->random ? pt_random_next(histograms->random) : 0;
    histograms->usable = usable;
    histograms->span = span;
    histograms->total = total;
    histograms->nodes[0] = built;
    histograms->nodes[1] = sibling;

    size_t per_row = bins->sparse ? bins->row_starts[bins->n_rows] / bins->n_rows + 1 : bins->n_columns;
    size_t work = span.count * per_row;
    PtPool *pool = work + 4 * (size_t)bins->n_bins >= MIN_PARALLEL_WORK ? histograms->rows->pool : NULL;
    if (bins->sparse) {
        histograms->n_chunks = MIN(work / (bins->n_bins + 1) + 1, pt_pool_threads(pool));
        pt_pool_run(pool, histograms->n_chunks, sum_sparse_chunk, histograms);
    }
    pt_pool_run(pool, histograms->blocks->len, search_block, histograms);
    for (int n = 0; n < 2; n++)
        if (histograms->nodes[n].rule)
            *histograms->nodes[n].split = best_of_blocks(histograms, n);
}
