#include "learn/trees/rows.h"

#include "learn/simd.h"

#include <math.h>
#include <string.h>

enum {
    BLOCK_ROWS = 1 << 14,
    LANES = 16,
    MAX_CHUNKS = 64,
    MIN_CHUNK_ROWS = 1 << 12,
    SUM_BITS = 29, /* leaves room for rounding every row up */
};

void pt_rows_init(PtRows *rows, const PtBins *bins, PtPool *pool)
{
    size_t size = bins->n_rows + 1;
    *rows = (PtRows){.bins = bins, .pool = pool, .sums = g_new(PtSum, size), .order = g_new(uint32_t, size)};
    *(bins->sparse ? &rows->places : &rows->spare) = g_new(uint32_t, size);
    if (bins->sparse)
        memset(rows->places, 0xff, size * sizeof *rows->places);
}

void pt_rows_clear(PtRows *rows)
{
    g_free(rows->sums);
    g_free(rows->order);
    g_free(rows->places);
    g_free(rows->spare);
}

/* ---- Rounding ---- */

typedef struct {
    double gradients, hessians;
    PtSum total;
    uint32_t n_weighty;
} BlockTotals;

typedef struct {
    PtRows *rows;
    const float *gradients, *hessians;
    BlockTotals *blocks;
} Rounding;

PT_VECTORIZED static double sum_magnitudes(const float *values, size_t count)
{
    float lanes[LANES] = {0};
    double sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += fabsf(values[i + lane]);
    for (; i < count; i++)
        sum += fabsf(values[i]);
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* A power of two, so that whole weights stay exact. */
static double unit_for(double total)
{
    g_assert(isfinite(total));
    return ldexp(1, ilogb(MAX(total, 1e-25)) - SUM_BITS);
}

/* Rounds up as often as the fraction says, so that many small values keep their sum. */
PT_INLINE int32_t round_dithered(float magnitude, uint32_t row)
{
    int32_t whole = (int32_t)magnitude;
    return whole + (magnitude - (float)whole > (float)(int32_t)((row * 0x9e3779b9U) >> 8) * 0x1p-24F);
}

PT_INLINE PtSum pack(int32_t gradient, int32_t hessian)
{
    return (PtSum)(uint32_t)gradient << 32 | (uint32_t)hessian;
}

static void measure_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Rounding *rounding = data;
    size_t first = block * BLOCK_ROWS, count = MIN(BLOCK_ROWS, rounding->rows->bins->n_rows - first);
    rounding->blocks[block].gradients = sum_magnitudes(rounding->gradients + first, count);
    rounding->blocks[block].hessians = sum_magnitudes(rounding->hessians + first, count);
}

PT_VECTORIZED static void round_block(size_t block, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Rounding *rounding = data;
    const PtRows *rows = rounding->rows;
    size_t first = block * BLOCK_ROWS, end = MIN(first + BLOCK_ROWS, rows->bins->n_rows);
    float gradient_scale = (float)(1 / rows->gradient_unit), hessian_scale = (float)(1 / rows->hessian_unit);
    const float *gradients = rounding->gradients, *hessians = rounding->hessians;
    PtSum *restrict sums = rows->sums, total = 0;
    uint32_t *restrict order = rows->order, n_weighty = 0;
    for (size_t row = first; row < end; row++) {
        int32_t gradient = round_dithered(fabsf(gradients[row]) * gradient_scale, (uint32_t)row);
        int32_t hessian = round_dithered(fabsf(hessians[row]) * hessian_scale, (uint32_t)row);
        int32_t weighty = (gradients[row] != 0) | (hessians[row] != 0);
        sums[row] = pack(gradients[row] < 0 ? -gradient : gradient, MAX(hessian, weighty));
        order[row] = (uint32_t)row;
        total += sums[row];
        n_weighty += (uint32_t)weighty;
    }
    rounding->blocks[block].total = total;
    rounding->blocks[block].n_weighty = n_weighty;
}

void pt_rows_set_gradients(PtRows *rows, const float *gradients, const float *hessians)
{
    size_t n_rows = rows->bins->n_rows, n_blocks = pt_block_count(n_rows, BLOCK_ROWS);
    g_autofree BlockTotals *blocks = g_new(BlockTotals, n_blocks + 1);
    Rounding rounding = {rows, gradients, hessians, blocks};
    pt_pool_run(rows->pool, n_blocks, measure_block, &rounding);
    BlockTotals all = {0};
    for (size_t block = 0; block < n_blocks; block++) {
        all.gradients += blocks[block].gradients;
        all.hessians += blocks[block].hessians;
    }
    rows->gradient_unit = unit_for(all.gradients);
    rows->hessian_unit = unit_for(all.hessians);

    pt_pool_run(rows->pool, n_blocks, round_block, &rounding);
    for (size_t block = 0; block < n_blocks; block++) {
        all.total += blocks[block].total;
        all.n_weighty += blocks[block].n_weighty;
    }
    rows->total = all.total;
    rows->n_weighty = all.n_weighty;
    rows->all = (PtSpan){0, (uint32_t)n_rows};
    if (rows->places)
        memcpy(rows->places, rows->order, n_rows * sizeof *rows->places);
}

/* `members` is NULL for all rows, and `weight` is their total. */
PT_INLINE void start_on_classes(PtRows *rows, const uint32_t *members, size_t n_members, const uint32_t *labels,
                                const float *weights, double weight)
{
    rows->gradient_unit = rows->hessian_unit = unit_for(weight);
    float scale = (float)(1 / rows->hessian_unit);
    uint32_t count = 0;
    PtSum total = 0;
    for (uint32_t i = 0; i < n_members; i++) {
        uint32_t row = members ? members[i] : i;
        int32_t weighty = weights[row] > 0, rounded = round_dithered(weights[row] * scale, row);
        int32_t hessian = MAX(rounded, weighty);
        total += rows->sums[row] = pack(-hessian * (int32_t)labels[row], hessian);
        if (rows->places)
            rows->places[row] = weighty ? count : UINT32_MAX;
        rows->order[count] = row;
        count += (uint32_t)weighty;
    }
    rows->total = total;
    rows->n_weighty = count;
    rows->all = (PtSpan){0, count};
}

void pt_rows_set_classes(PtRows *rows, const uint32_t *labels, const float *weights)
{
    size_t n_rows = rows->bins->n_rows;
    double weight = 0;
    for (size_t first = 0; first < n_rows; first += BLOCK_ROWS)
        weight += sum_magnitudes(weights + first, MIN(BLOCK_ROWS, n_rows - first));
    start_on_classes(rows, NULL, n_rows, labels, weights, weight);
}

void pt_rows_set_members(PtRows *rows, const uint32_t *members, size_t count, const uint32_t *labels,
                         const float *weights)
{
    for (size_t i = 0; rows->places && i < rows->all.count; i++)
        rows->places[rows->order[i]] = UINT32_MAX;
    double weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += weights[members[i]];
    start_on_classes(rows, members, count, labels, weights, weight);
}

/* ---- Partitioning ---- */

/* Adding `shift` wraps the missing bin round to 0 when it goes left, so that one comparison decides. */
typedef struct {
    uint8_t shift, last_left;
} Test;

static Test test_of(const PtColumn *column, const PtSplit *split)
{
    uint8_t shift = split->missing_left ? (uint8_t)(256 - pt_missing_bin(column)) : 0;
    return (Test){shift, (uint8_t)(split->bin + shift)};
}

static inline bool goes_left(Test test, uint8_t bin)
{
    return (uint8_t)(bin + test.shift) <= test.last_left;
}

typedef struct {
    PtRows *rows;
    PtSpan span;
    PtColumnView view;
    Test test;
    size_t n_chunks;
    uint32_t n_left[MAX_CHUNKS];
} Partition;

static uint32_t chunk_start(const Partition *partition, size_t chunk)
{
    return partition->span.start + (uint32_t)(partition->span.count * chunk / partition->n_chunks);
}

/* Left rows close up in place, and right ones go to the same span of `spare`. */
static inline uint32_t sift(const PtRows *rows, uint32_t start, uint32_t end, PtColumnView view, Test test)
{
    uint32_t *order = rows->order + start, *spare = rows->spare + start;
    size_t n_left = 0;
    for (size_t i = 0; i < end - start; i++) {
        uint32_t row = order[i];
        order[n_left] = row;
        spare[i - n_left] = row;
        n_left += goes_left(test, view.first[row * view.stride]);
    }
    return (uint32_t)n_left;
}

static void sift_chunk(size_t chunk, G_GNUC_UNUSED unsigned worker, void *data)
{
    Partition *partition = data;
    partition->n_left[chunk] = sift(partition->rows, chunk_start(partition, chunk), chunk_start(partition, chunk + 1),
                                    partition->view, partition->test);
}

/* Keeps the rows' order, which keeps later reads of them running forward through memory. */
static uint32_t partition_dense(PtRows *rows, PtSpan span, PtColumnView view, Test test)
{
    uint32_t *to = rows->order + span.start;
    size_t n_chunks = MIN(MIN(pt_pool_threads(rows->pool), MAX_CHUNKS), span.count / MIN_CHUNK_ROWS);
    if (n_chunks <= 1) {
        uint32_t n_left = sift(rows, span.start, span.start + span.count, view, test);
        memcpy(to + n_left, rows->spare + span.start, (span.count - n_left) * sizeof *to);
        return n_left;
    }
    Partition partition = {rows, span, view, test, .n_chunks = n_chunks};
    pt_pool_run(rows->pool, n_chunks, sift_chunk, &partition);
    uint32_t n_left = partition.n_left[0];
    for (size_t chunk = 1; chunk < n_chunks; n_left += partition.n_left[chunk++])
        memmove(to + n_left, rows->order + chunk_start(&partition, chunk), partition.n_left[chunk] * sizeof *to);
    to += n_left;
    for (size_t chunk = 0; chunk < n_chunks; chunk++) {
        uint32_t start = chunk_start(&partition, chunk);
        uint32_t n_right = chunk_start(&partition, chunk + 1) - start - partition.n_left[chunk];
        memcpy(to, rows->spare + start, n_right * sizeof *to);
        to += n_right;
    }
    return n_left;
}

static void move_row(PtRows *rows, uint32_t row, uint32_t place)
{
    uint32_t other = rows->order[place];
    rows->order[rows->places[other] = rows->places[row]] = other;
    rows->order[rows->places[row] = place] = row;
}

static uint8_t sparse_bin(const PtBins *bins, uint32_t row, const PtColumn *column)
{
    const uint32_t *at = bins->row_bins + bins->row_starts[row];
    size_t span = bins->row_starts[row + 1] - bins->row_starts[row];
    uint32_t last = column->first_bin + pt_missing_bin(column);
    for (; span > 1; span -= span / 2)
        at += at[span / 2] <= last ? span / 2 : 0;
    return span > 0 && *at >= column->first_bin && *at <= last ? (uint8_t)(*at - column->first_bin) : column->zero_bin;
}

/* Unless the node is much smaller than the column, only the rows that part from the zeros are touched. */
static uint32_t partition_sparse(PtRows *rows, PtSpan span, const PtColumn *column, Test test)
{
    const PtBins *bins = rows->bins;
    uint32_t moved = 0;
    if ((size_t)span.count * 16 < column->n_entries) {
        for (uint32_t i = span.start; i < span.start + span.count; i++)
            if (goes_left(test, sparse_bin(bins, rows->order[i], column)))
                move_row(rows, rows->order[i], span.start + moved++);
        return moved;
    }
    bool zeros_left = goes_left(test, column->zero_bin);
    for (size_t i = column->first_entry; i < column->first_entry + column->n_entries; i++) {
        uint32_t row = bins->entry_rows[i];
        if (rows->places[row] - span.start < span.count && goes_left(test, bins->by_column[i]) != zeros_left) {
            move_row(rows, row, span.start + (zeros_left ? span.count - 1 - moved : moved));
            moved++;
        }
    }
    return zeros_left ? span.count - moved : moved;
}

uint32_t pt_rows_partition(PtRows *rows, PtSpan span, const PtSplit *split)
{
    const PtColumn *column = &rows->bins->columns[split->column];
    Test test = test_of(column, split);
    return rows->bins->sparse ? partition_sparse(rows, span, column, test)
                              : partition_dense(rows, span, pt_bins_view(rows->bins, split->column, span.count), test);
}
