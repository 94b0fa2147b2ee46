#include "learn/transfer/alignment.h"

#include "learn/scaler.h"
#include "learn/simd.h"
#include "learn/sort.h"

#include <float.h>

enum {
    BLOCK_ROWS = 1024
};

PtAlignment *pt_alignment_new(uint32_t size)
{
    PtAlignment *alignment = g_new0(PtAlignment, 1);
    alignment->size = size;
    alignment->features = g_new0(uint32_t, size + 1);
    alignment->centres = g_new0(float, (size_t)size *(size + 3) + 1);
    alignment->scales = alignment->centres + size;
    alignment->offsets = alignment->scales + size;
    alignment->matrix = alignment->offsets + size;
    return alignment;
}

void pt_alignment_free(PtAlignment *alignment)
{
    if (!alignment)
        return;
    g_free(alignment->features);
    g_free(alignment->centres);
    g_free(alignment);
}

/* ---- Mapping rows ---- */

static void standardise(const PtAlignment *alignment, PtRow row, float *standard)
{
    for (uint32_t i = 0; i < alignment->size; i++) {
        float value = pt_row_value(row, alignment->features[i]);
        double scaled = isfinite(value) ? ((double)value - alignment->centres[i]) * alignment->scales[i] : 0;
        standard[i] = (float)CLAMP(scaled, -PT_SCALED_LIMIT, PT_SCALED_LIMIT);
    }
}

/* Plain loops, so that a saved model predicts without the matrix libraries, and alike on every processor. */
PT_VECTORIZED static void multiply(const PtAlignment *alignment, const float *standard, float *restrict outputs)
{
    size_t size = alignment->size;
    memcpy(outputs, alignment->offsets, size * sizeof *outputs);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < size; j++)
            outputs[j] += standard[i] * alignment->matrix[i * size + j];
}

/* `values` and `columns` have room for the row's entries and the map's. */
static PtRow map_row(const PtAlignment *alignment, PtRow row, float *values, uint32_t *columns)
{
    float standard[PT_MAX_ALIGNED], outputs[PT_MAX_ALIGNED];
    standardise(alignment, row, standard);
    multiply(alignment, standard, outputs);
    uint32_t count = 0;
    for (uint32_t own = 0, mapped = 0; own < row.count || mapped < alignment->size; count++) {
        uint32_t own_column = own < row.count ? pt_row_column(row, own) : UINT32_MAX;
        uint32_t mapped_column = mapped < alignment->size ? alignment->features[mapped] : UINT32_MAX;
        columns[count] = MIN(own_column, mapped_column);
        values[count] = own_column == columns[count] ? row.values[own++] : 0;
        if (mapped_column != columns[count])
            continue;
        if (isfinite(values[count]) || !alignment->keeps_missing)
            values[count] = outputs[mapped];
        mapped++;
    }
    return (PtRow){values, row.columns ? columns : NULL, count};
}

void pt_alignment_add_row(const PtAlignment *alignment, PtRow row, uint32_t label, float weight, PtDataset *mapped)
{
    g_autofree float *values = g_new(float, row.count + alignment->size + 1);
    g_autofree uint32_t *columns = g_new(uint32_t, row.count + alignment->size + 1);
    pt_dataset_add(mapped, map_row(alignment, row, values, columns), label, weight);
}

void pt_alignment_add_rows(const PtAlignment *alignment, const PtDataset *rows, PtDataset *mapped)
{
    g_autofree float *values = g_new(float, rows->n_features + 1);
    g_autofree uint32_t *columns = g_new(uint32_t, rows->n_features + 1);
    for (size_t row = 0; row < rows->n_rows; row++)
        pt_dataset_add(mapped, map_row(alignment, pt_dataset_row(rows, row), values, columns), rows->labels[row],
                       rows->weights[row]);
}

/* ---- Measuring ---- */

typedef struct {
    double mean, deviation;
    double unknown;    /* the weight of rows without a value */
    double listed;     /* that of rows that list the feature */
    uint32_t n_filled; /* rows where it is known and not 0 */
} Spread;

static Spread *measure_spreads(const PtDataset *rows)
{
    Spread *spreads = g_new0(Spread, rows->n_features + 1);
    double total = 0;
    for (size_t r = 0; r < rows->n_rows; r++) {
        PtRow row = pt_dataset_row(rows, r);
        total += rows->weights[r];
        for (uint32_t i = 0; i < row.count; i++) {
            Spread *spread = &spreads[pt_row_column(row, i)];
            bool known = isfinite(row.values[i]);
            spread->mean += known ? (double)rows->weights[r] * row.values[i] : 0;
            spread->unknown += known ? 0 : rows->weights[r];
            spread->listed += rows->weights[r];
            spread->n_filled += known && row.values[i] != 0;
        }
    }
    for (Spread *spread = spreads; spread < spreads + rows->n_features; spread++) {
        spread->mean /= MAX(total - spread->unknown, DBL_MIN);
        spread->deviation = (total - spread->listed) * spread->mean * spread->mean;
    }
    for (size_t r = 0; r < rows->n_rows; r++) {
        PtRow row = pt_dataset_row(rows, r);
        for (uint32_t i = 0; i < row.count; i++) {
            Spread *spread = &spreads[pt_row_column(row, i)];
            double away = isfinite(row.values[i]) ? row.values[i] - spread->mean : 0;
            spread->deviation += rows->weights[r] * away * away;
        }
    }
    for (Spread *spread = spreads; spread < spreads + rows->n_features; spread++)
        spread->deviation = sqrt(spread->deviation / MAX(total - spread->unknown, DBL_MIN));
    return spreads;
}

static bool varies(const Spread *spread)
{
    return spread->deviation > MAX(1e-9 * fabs(spread->mean), 1e-30);
}

/* Gives the features as keys, rising. */
static PtKeyed *choose_features(const PtDataset *both, const Spread *source, const Spread *target, uint32_t *count)
{
    PtKeyed *chosen = g_new(PtKeyed, both->n_features + 1);
    *count = 0;
    for (uint32_t feature = 0; feature < both->n_features; feature++) {
        uint32_t n_filled = source[feature].n_filled + target[feature].n_filled;
        if (varies(&source[feature]) && varies(&target[feature]) &&
            (!pt_dataset_is_sparse(both) || n_filled >= both->n_rows / 10))
            chosen[(*count)++] = (PtKeyed){~n_filled, feature};
    }
    pt_sort_keyed(chosen, *count);
    *count = MIN(*count, PT_MAX_ALIGNED);
    for (uint32_t i = 0; i < *count; i++)
        chosen[i].key = chosen[i].payload;
    pt_sort_keyed(chosen, *count);
    return chosen;
}

static void correlate(PtAlignment *alignment, const PtDataset *rows)
{
    size_t size = alignment->size;
    double total = 0;
    for (size_t row = 0; row < rows->n_rows; row++)
        total += rows->weights[row];
    g_autofree float *block = g_new(float, BLOCK_ROWS *size + 1);
    for (size_t first = 0; first < rows->n_rows; first += BLOCK_ROWS) {
        PtMatrix standard = pt_matrix(block, MIN(BLOCK_ROWS, rows->n_rows - first), size);
        for (size_t row = 0; row < standard.n_rows; row++) {
            standardise(alignment, pt_dataset_row(rows, first + row), block + row * size);
            float root_share = (float)sqrt(rows->weights[first + row] / total);
            for (size_t i = 0; i < size; i++)
                block[row * size + i] *= root_share;
        }
        pt_matrix_multiply(pt_transposed(standard), standard, 1, alignment->matrix);
    }
}

static PtAlignment *measure(const PtDataset *rows, const Spread *spreads, const PtKeyed *features, uint32_t count)
{
    PtAlignment *alignment = pt_alignment_new(count);
    for (uint32_t i = 0; i < count; i++) {
        alignment->features[i] = features[i].key;
        alignment->centres[i] = (float)spreads[features[i].key].mean;
        alignment->scales[i] = (float)(1 / spreads[features[i].key].deviation);
    }
    correlate(alignment, rows);
    return alignment;
}

bool pt_alignments_measure(const PtTransferTask *task, PtAlignment **source, PtAlignment **target, GError **error)
{
    if (!pt_matrix_open(error))
        return false;
    g_autofree Spread *source_spreads = measure_spreads(task->source);
    g_autofree Spread *target_spreads = measure_spreads(task->target);
    uint32_t count = 0;
    g_autofree PtKeyed *features = choose_features(task->both, source_spreads, target_spreads, &count);
    *source = measure(task->source, source_spreads, features, count);
    *target = measure(task->target, target_spreads, features, count);
    return true;
}
