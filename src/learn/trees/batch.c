/* Scoring many rows. For small trees a block of rows is turned on its side, one array of lanes per feature in use.
 * Such a tree is then evaluated whole, from its leaves up: each split picks, in every lane, one of its children's
 * results. That is more comparisons than following paths, but they are vector operations with no branch or gather.
 * In a large tree the rows follow their paths side by side, so that their cache misses overlap. */
#include "base/parallel.h"
#include "learn/ensemble.h"
#include "learn/simd.h"
#include "learn/trees/sparse_batch.h"

#include <string.h>

enum {
    LANES = 64,
    SMALL_TREE = 255, /* nodes */
    MAX_TILE_BLOCKS = 64,
    TILE_ROWS = MAX_TILE_BLOCKS * LANES,
    WALKERS = 256,
    TILE_BYTES = 1 << 19,
    MAX_PENDING = SMALL_TREE / 2 + 1,
};

typedef struct {
    _Alignas(64) float lane[LANES];
} Lanes;

typedef enum {
    BOTH_LEAVES,
    LEFT_PENDING,
    RIGHT_PENDING,
    BOTH_PENDING
} Operands;

/* A split of a small tree, in post-order: a child that is no leaf has left its result on a stack. */
typedef struct {
    uint32_t place;
    float threshold;
    float left, right; /* the values of children that are leaves */
    uint8_t operands;
    bool missing_left;
} Step;

typedef struct {
    const PtEnsemble *ensemble;
    const PtDataset *data;
    uint32_t *places;   /* per feature: where its lanes are; place 0 takes the features not in use */
    GArray *features;   /* per place from 1 */
    GArray *steps;      /* of all small trees */
    size_t *step_ends;  /* per tree */
    size_t tile_blocks; /* how many blocks go through each tree before the next tree */
    bool any_large;
    Lanes **scratch; /* per worker */
    float *scores;
} Batch;

/* Fails when the nodes are shared between parents, which could make the steps endless. */
static bool add_steps(Batch *batch, const PtTree *tree, const PtNode *node, unsigned *budget)
{
    if (!node->left)
        return true;
    const PtNode *left = tree->nodes + node->left, *right = tree->nodes + node->right;
    if ((*budget)-- == 0 || !add_steps(batch, tree, left, budget) || !add_steps(batch, tree, right, budget))
        return false;
    Step step = {
        .place = batch->places[node->feature],
        .threshold = node->threshold,
        .left = left->value,
        .right = right->value,
        .operands = (left->left ? LEFT_PENDING : 0) | (right->left ? RIGHT_PENDING : 0),
        .missing_left = node->missing_left,
    };
    g_array_append_val(batch->steps, step);
    return true;
}

static void plan(Batch *batch)
{
    for (uint32_t t = 0; t < batch->ensemble->n_trees; t++) {
        const PtTree *tree = &batch->ensemble->trees[t];
        bool needs_places = tree->n_nodes <= SMALL_TREE || pt_dataset_is_sparse(batch->data);
        for (uint32_t i = 0; needs_places && i < tree->n_nodes && batch->features->len < batch->data->n_features; i++) {
            const PtNode *node = &tree->nodes[i];
            if (node->left && !batch->places[node->feature]) {
                g_array_append_val(batch->features, node->feature);
                batch->places[node->feature] = batch->features->len;
            }
        }
        unsigned budget = SMALL_TREE / 2, before = batch->steps->len;
        if (tree->n_nodes > SMALL_TREE || !add_steps(batch, tree, tree->nodes, &budget)) {
            batch->any_large = true;
            g_array_set_size(batch->steps, before);
        }
        batch->step_ends[t] = batch->steps->len;
    }
}

#define PICK(left_value, right_value)                                                                                  \
    for (int i = 0; i < LANES; i++) {                                                                                  \
        float if_left = (left_value), if_right = (right_value);                                                        \
        top->lane[i] = (missing_left ? !(x[i] > step->threshold) : x[i] <= step->threshold) ? if_left : if_right;      \
    }

PT_INLINE Lanes *run_step(const Step *restrict step, bool missing_left, const float *restrict x, Lanes *restrict top)
{
    switch (step->operands) {
    case BOTH_LEAVES:
        top++;
        PICK(step->left, step->right)
        return top;
    case LEFT_PENDING:
        PICK(top->lane[i], step->right)
        return top;
    case RIGHT_PENDING:
        PICK(step->left, top->lane[i])
        return top;
    default:
        top--;
        PICK(top->lane[i], top[1].lane[i])
        return top;
    }
}

PT_VECTORIZED static void add_small_tree(const Step *step, const Step *end, const Lanes *values, float *restrict sums)
{
    Lanes stack[MAX_PENDING + 1], *top = stack;
    *top = (Lanes){0};
    for (; step < end; step++)
        top = step->missing_left ? run_step(step, true, values[step->place].lane, top)
                                 : run_step(step, false, values[step->place].lane, top);
    for (int i = 0; i < LANES; i++)
        sums[i] += top->lane[i];
}

/* The rows are dense, unless the tree is one leaf. Each round takes one step with those not yet in a leaf. */
static void add_large_tree(const PtTree *tree, const float *const *rows, size_t count, float *sums)
{
    struct {
        uint32_t row, node;
    } walkers[WALKERS];
    uint32_t leaves[WALKERS];
    const PtNode *nodes = tree->nodes;
    for (uint32_t row = 0; row < count; row++) {
        walkers[row].row = row;
        walkers[row].node = leaves[row] = 0;
    }
    for (size_t left = nodes[0].left ? count : 0, kept; left > 0; left = kept) {
        for (size_t i = 0; i < left; i++) {
            const PtNode *node = nodes + walkers[i].node;
            walkers[i].node = pt_node_child(node, rows[walkers[i].row][node->feature]);
            __builtin_prefetch(nodes + walkers[i].node);
        }
        kept = 0;
        for (size_t i = 0; i < left; i++) {
            uint32_t node = leaves[walkers[i].row] = walkers[i].node;
            walkers[kept] = walkers[i];
            kept += nodes[node].left != 0;
        }
    }
    for (size_t row = 0; row < count; row++)
        sums[row] += nodes[leaves[row]].value;
}

static void turn_rows(const Batch *batch, size_t first, size_t count, bool erase, Lanes *tile)
{
    const uint32_t *features = (const uint32_t *)(void *)batch->features->data;
    size_t used = batch->features->len;
    for (size_t r = 0; r < count; r++) {
        PtRow row = pt_dataset_row(batch->data, first + r);
        Lanes *values = tile + r / LANES * (used + 1);
        if (row.columns)
            for (uint32_t i = 0; i < row.count; i++)
                values[batch->places[row.columns[i]]].lane[r % LANES] = erase ? 0 : row.values[i];
        else if (!erase)
            for (size_t i = 0; i < used; i++)
                values[i + 1].lane[r % LANES] = row.values[features[i]];
    }
}

static void score_tile(size_t tile, unsigned worker, void *data)
{
    const Batch *batch = data;
    const PtEnsemble *ensemble = batch->ensemble;
    size_t width = batch->features->len + 1, first = tile * batch->tile_blocks * LANES;
    size_t count = MIN(batch->tile_blocks * LANES, batch->data->n_rows - first);
    if (!batch->scratch[worker])
        batch->scratch[worker] = g_aligned_alloc0(batch->tile_blocks * width, sizeof(Lanes), _Alignof(Lanes));
    Lanes *values = batch->scratch[worker];
    const Step *steps = (const Step *)(void *)batch->steps->data;

    float sums[TILE_ROWS];
    const float *rows[TILE_ROWS];
    for (size_t i = 0; i < batch->tile_blocks * LANES; i++)
        sums[i] = ensemble->base;
    for (size_t i = 0; i < count; i++) {
        rows[i] = pt_dataset_row(batch->data, first + i).values;
        for (size_t feature = 0; batch->any_large && feature < batch->data->n_features;
             feature += PT_CACHE_LINE / sizeof(float))
            __builtin_prefetch(rows[i] + feature);
    }
    turn_rows(batch, first, count, false, values);
    for (size_t t = 0, start = 0; t < ensemble->n_trees; start = batch->step_ends[t++]) {
        for (size_t row = 0; batch->step_ends[t] == start && row < count; row += WALKERS)
            add_large_tree(&ensemble->trees[t], rows + row, MIN(WALKERS, count - row), sums + row);
        for (size_t row = 0; batch->step_ends[t] > start && row < count; row += LANES)
            add_small_tree(steps + start, steps + batch->step_ends[t], values + row / LANES * width, sums + row);
    }
    turn_rows(batch, first, count, true, values);
    for (size_t i = 0; i < count; i++)
        batch->scores[first + i] = pt_ensemble_score_of_sum(ensemble, sums[i]);
}

/* Small trees want their rows in the first cache. Large ones want many rows while they are in the cache themselves. */
static size_t choose_tile_blocks(const Batch *batch, unsigned threads)
{
    size_t width = batch->any_large ? batch->data->n_features : batch->features->len;
    size_t fitting = (batch->any_large ? TILE_BYTES : TILE_BYTES / 32) / ((width + 1) * sizeof(Lanes));
    size_t shared_out = pt_block_count(batch->data->n_rows, (size_t)LANES * 2 * threads);
    return CLAMP(MIN(fitting, shared_out), 1, MAX_TILE_BLOCKS);
}

void pt_ensemble_score_batch(const PtEnsemble *ensemble, const PtDataset *data, unsigned threads, float *scores)
{
    threads = pt_thread_count(threads);
    g_autofree uint32_t *places = g_new0(uint32_t, data->n_features + 1);
    g_autofree size_t *step_ends = g_new(size_t, ensemble->n_trees + 1);
    g_autofree Lanes **scratch = g_new0(Lanes *, threads);
    g_autoptr(GArray) features = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    Batch batch = {ensemble, data, places, features, steps, step_ends, .scratch = scratch, .scores = scores};
    plan(&batch);
    if (batch.any_large && pt_dataset_is_sparse(data)) {
        pt_score_sparse_batch(ensemble, data, places, features->len + 1, threads, scores);
        return;
    }
    batch.tile_blocks = choose_tile_blocks(&batch, threads);
    pt_parallel_for(threads, pt_block_count(data->n_rows, batch.tile_blocks * LANES), score_tile, &batch);
    for (unsigned worker = 0; worker < threads; worker++)
        g_aligned_free(scratch[worker]);
}
