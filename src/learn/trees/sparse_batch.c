/* On sparse data a path is hundreds of splits long, and at nearly all of them the row's value is zero. So all rows go
 * down a tree together, and a split touches only those that hold its feature. */
#include "learn/trees/sparse_batch.h"

#include "base/parallel.h"
#include "learn/random.h"

typedef struct {
    const PtEnsemble *ensemble;
    const PtDataset *data;
    const uint32_t *places;
    size_t n_places, tile_rows;
    float *scores;
} Batch;

typedef struct {
    uint32_t row;
    float value;
} Entry;

/* The rows that have reached a node: `count` of them in `order`, from `start`. */
typedef struct {
    uint32_t node, start, count;
} Visit;

typedef struct {
    const Batch *batch;
    size_t first;
    uint32_t count;
    size_t *starts; /* per place, in `entries` */
    Entry *entries;
    uint32_t *order, *positions; /* each the other's inverse */
    Visit *pending;
} Tile;

enum {
    MAX_TILE_ROWS = 1 << 15
};

static void index_by_feature(Tile *tile)
{
    const Batch *batch = tile->batch;
    /* Counted two places on, so that filling moves each start to where it belongs. */
    size_t *starts = tile->starts = g_new0(size_t, batch->n_places + 2);
    for (uint32_t r = 0; r < tile->count; r++) {
        PtRow row = pt_dataset_row(batch->data, tile->first + r);
        for (uint32_t i = 0; i < row.count; i++)
            starts[batch->places[pt_row_column(row, i)] + 2]++;
    }
    for (size_t place = 0; place < batch->n_places; place++)
        starts[place + 2] += starts[place + 1];
    tile->entries = g_new(Entry, starts[batch->n_places + 1] + 1);
    for (uint32_t r = 0; r < tile->count; r++) {
        PtRow row = pt_dataset_row(batch->data, tile->first + r);
        for (uint32_t i = 0; i < row.count; i++)
            tile->entries[starts[batch->places[pt_row_column(row, i)] + 1]++] = (Entry){r, row.values[i]};
    }
}

static void move_row(const Tile *tile, uint32_t row, uint32_t position)
{
    uint32_t other = tile->order[position];
    tile->order[tile->positions[other] = tile->positions[row]] = other;
    tile->order[tile->positions[row] = position] = row;
}

/* Moves the rows that do not follow the zeros to the front, and returns how many they are. */
static uint32_t part_from_zeros(const Tile *tile, const PtNode *node, Visit visit)
{
    uint32_t zeros = pt_node_child(node, 0), moved = 0;
    const size_t *start = tile->starts + tile->batch->places[node->feature];
    if ((size_t)visit.count * 16 < start[1] - start[0]) {
        for (uint32_t i = visit.start; i < visit.start + visit.count; i++) {
            PtRow row = pt_dataset_row(tile->batch->data, tile->first + tile->order[i]);
            if (pt_node_child(node, pt_row_value(row, node->feature)) != zeros)
                move_row(tile, tile->order[i], visit.start + moved++);
        }
        return moved;
    }
    for (const Entry *entry = tile->entries + start[0]; entry < tile->entries + start[1]; entry++)
        if (tile->positions[entry->row] - visit.start < visit.count && pt_node_child(node, entry->value) != zeros)
            move_row(tile, entry->row, visit.start + moved++);
    return moved;
}

static void add_tree(const Tile *tile, const PtTree *tree, float *sums)
{
    size_t n_pending = 0;
    tile->pending[n_pending++] = (Visit){0, 0, tile->count};
    while (n_pending > 0) {
        Visit visit = tile->pending[--n_pending];
        const PtNode *node = tree->nodes + visit.node;
        if (!node->left) {
            for (uint32_t i = visit.start; i < visit.start + visit.count; i++)
                sums[tile->order[i]] += node->value;
            continue;
        }
        uint32_t moved = part_from_zeros(tile, node, visit), zeros = pt_node_child(node, 0);
        if (moved < visit.count)
            tile->pending[n_pending++] = (Visit){zeros, visit.start + moved, visit.count - moved};
        if (moved > 0)
            tile->pending[n_pending++] = (Visit){node->left ^ node->right ^ zeros, visit.start, moved};
    }
}

static void score_tile(size_t index, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Batch *batch = data;
    size_t first = index * batch->tile_rows;
    uint32_t count = (uint32_t)MIN(batch->tile_rows, batch->data->n_rows - first);
    g_autofree uint32_t *order = pt_range_new(count);
    g_autofree uint32_t *positions = pt_range_new(count);
    g_autofree Visit *pending = g_new0(Visit, count); /* each holds a row of its own */
    Tile tile = {batch, first, count, .order = order, .positions = positions, .pending = pending};
    index_by_feature(&tile);

    float *sums = batch->scores + first;
    for (uint32_t row = 0; row < count; row++)
        sums[row] = batch->ensemble->base;
    for (uint32_t t = 0; t < batch->ensemble->n_trees; t++)
        add_tree(&tile, &batch->ensemble->trees[t], sums);
    for (uint32_t row = 0; row < count; row++)
        sums[row] = pt_ensemble_score_of_sum(batch->ensemble, sums[row]);
    g_free(tile.starts);
    g_free(tile.entries);
}

void pt_score_sparse_batch(const PtEnsemble *ensemble, const PtDataset *data, const uint32_t *places, size_t n_places,
                           unsigned threads, float *scores)
{
    Batch batch = {ensemble, data, places, n_places, MIN(data->n_rows / threads + 1, MAX_TILE_ROWS), scores};
    pt_parallel_for(threads, pt_block_count(data->n_rows, batch.tile_rows), score_tile, &batch);
}
