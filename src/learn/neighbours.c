/* Narrow dense rows go in a k-d tree (Friedman et al. 1977, with the running bound of Arya and Mount), whose leaves
 * hold LEAF points feature by feature for vector arithmetic. A tree prunes nothing among many features, so wide and
 * sparse rows are all compared, through learn/products.h. */
#include "learn/neighbours.h"

#include "base/parallel.h"
#include "learn/products.h"
#include "learn/random.h"
#include "learn/simd.h"
#include "learn/sort.h"

#include <math.h>

enum {
    LEAF = 64,
    MAX_TREE_FEATURES = 20,
    QUERIES_PER_TASK = 128,
};

/* A node over leaves first to last - 1 splits before their middle one, which also numbers it. */
typedef struct {
    uint32_t feature;
    float left_max, right_min;
} Cut;

struct PtNeighbours {
    size_t count, n_leaves;
    uint32_t width;
    uint32_t *rows; /* the original row at each place */
    PtProducts *products;
    Cut *cuts;
    float *leaves;
};

static uint32_t widest_feature(const PtDataset *points, const uint32_t *rows, size_t count)
{
    double sums[MAX_TREE_FEATURES] = {0}, squares[MAX_TREE_FEATURES] = {0}, seen = 0;
    for (size_t i = 0; i < count; i += count / 256 + 1) {
        const float *values = pt_dataset_row(points, rows[i]).values;
        for (uint32_t feature = 0; feature < points->n_features; feature++) {
            sums[feature] += values[feature];
            squares[feature] += (double)values[feature] * values[feature];
        }
        seen++;
    }
    uint32_t widest = 0;
    for (uint32_t feature = 0; feature < points->n_features; feature++) {
        squares[feature] -= sums[feature] * sums[feature] / seen;
        widest = squares[feature] > squares[widest] ? feature : widest;
    }
    return widest;
}

static void cut_leaves(PtNeighbours *tree, const PtDataset *points, size_t first, size_t last, PtKeyed *order)
{
    if (last - first < 2)
        return;
    uint32_t *rows = tree->rows + first * LEAF;
    size_t count = MIN(last * LEAF, tree->count) - first * LEAF, middle = (first + last) / 2;
    uint32_t feature = widest_feature(points, rows, count);
    for (size_t i = 0; i < count; i++)
        order[i] = (PtKeyed){pt_float_key(pt_dataset_row(points, rows[i]).values[feature]), rows[i]};
    pt_sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = order[i].payload;
    const PtKeyed *right = order + (middle - first) * LEAF;
    tree->cuts[middle] = (Cut){feature, pt_key_float(right[-1].key), pt_key_float(right->key)};
    cut_leaves(tree, points, first, middle, order);
    cut_leaves(tree, points, middle, last, order);
}

static void grow_tree(PtNeighbours *tree, const PtDataset *points)
{
    tree->n_leaves = pt_block_count(tree->count, LEAF);
    tree->cuts = g_new(Cut, tree->n_leaves);
    g_autofree PtKeyed *order = g_new(PtKeyed, tree->count);
    cut_leaves(tree, points, 0, tree->n_leaves, order);
    tree->leaves = g_aligned_alloc(tree->n_leaves * LEAF * tree->width, sizeof(float), 64);
    for (size_t place = 0; place < tree->n_leaves * LEAF; place++) {
        float *lane = tree->leaves + (place - place % LEAF) * tree->width + place % LEAF;
        for (size_t feature = 0; feature < tree->width; feature++)
            lane[feature * LEAF] =
                place < tree->count ? pt_dataset_row(points, tree->rows[place]).values[feature] : INFINITY;
    }
}

PtNeighbours *pt_neighbours_new(const PtDataset *points)
{
    g_assert(points->n_rows > 0);
    PtNeighbours *neighbours = g_new0(PtNeighbours, 1);
    neighbours->count = points->n_rows;
    neighbours->width = points->n_features;
    /* Shuffled, so that a table sorted by its label does not give every tie to one class. */
    neighbours->rows = pt_range_new(points->n_rows);
    PtRandom random = pt_random(0, 0);
    pt_random_shuffle(&random, neighbours->rows, points->n_rows, points->n_rows);
    if (!pt_dataset_is_sparse(points) && points->n_features > 0 && points->n_features <= MAX_TREE_FEATURES) {
        grow_tree(neighbours, points);
    } else {
        g_autoptr(PtDataset) shuffled = pt_dataset_subset(points, neighbours->rows, points->n_rows);
        neighbours->products = pt_products_new(shuffled);
    }
    return neighbours;
}

void pt_neighbours_free(PtNeighbours *neighbours)
{
    if (!neighbours)
        return;
    g_free(neighbours->rows);
    pt_products_free(neighbours->products);
    g_free(neighbours->cuts);
    g_aligned_free(neighbours->leaves);
    g_free(neighbours);
}

typedef struct {
    const PtNeighbours *neighbours;
    const PtDataset *queries;
    uint32_t k;
    PtNeighbour *found;
} Search;

static PtNeighbour *start_query(const Search *search, size_t query)
{
    PtNeighbour *nearest = search->found + query * search->k;
    for (uint32_t i = 0; i < search->k; i++)
        nearest[i] = (PtNeighbour){0, INFINITY};
    return nearest;
}

/* Keeps those of up to LEAF points that are nearer than the farthest so far. */
PT_INLINE void offer(PtNeighbour *nearest, uint32_t k, const float *distances, const uint32_t *rows, size_t count)
{
    float farthest = nearest[k - 1].distance;
    uint64_t nearer = 0;
    for (size_t i = 0; i < count; i++)
        nearer |= (uint64_t)(distances[i] < farthest) << i;
    for (; nearer; nearer &= nearer - 1) {
        int i = __builtin_ctzll(nearer);
        if (distances[i] >= nearest[k - 1].distance)
            continue;
        uint32_t place = k - 1;
        for (; place > 0 && nearest[place - 1].distance > distances[i]; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = (PtNeighbour){rows[i], distances[i]};
    }
}

PT_VECTORIZED static void offer_all(PtNeighbour *nearest, uint32_t k, const float *distances, const uint32_t *rows,
                                    size_t count)
{
    size_t first = 0;
    for (; first + LEAF <= count; first += LEAF)
        offer(nearest, k, distances + first, rows + first, LEAF);
    offer(nearest, k, distances + first, rows + first, count - first);
}

static void scan_query(const PtProductRow *row, void *data)
{
    const Search *search = data;
    pt_products_to_distances(row);
    offer_all(start_query(search, row->query), search->k, row->products, search->neighbours->rows, row->count);
}

typedef struct {
    const PtNeighbours *tree;
    const float *query;
    uint32_t k;
    PtNeighbour *nearest;
    float gaps[MAX_TREE_FEATURES]; /* per feature, the squared distance from the query to the node */
} Descent;

PT_VECTORIZED static void visit_leaf(const Descent *descent, size_t leaf)
{
    const PtNeighbours *tree = descent->tree;
    const float *values = tree->leaves + leaf * LEAF * tree->width;
    float distances[LEAF] = {0};
    for (size_t feature = 0; feature < tree->width; feature++, values += LEAF) {
        float own = descent->query[feature];
        for (size_t lane = 0; lane < LEAF; lane++)
            distances[lane] = fmaf(values[lane] - own, values[lane] - own, distances[lane]);
    }
    offer(descent->nearest, descent->k, distances, tree->rows + leaf * LEAF, LEAF);
}

static void descend(Descent *descent, size_t first, size_t last, float bound)
{
    if (last - first == 1) {
        visit_leaf(descent, first);
        return;
    }
    size_t middle = (first + last) / 2;
    Cut cut = descent->tree->cuts[middle];
    float past_left = descent->query[cut.feature] - cut.left_max,
          to_right = cut.right_min - descent->query[cut.feature];
    bool left = past_left < to_right;
    descend(descent, left ? first : middle, left ? middle : last, bound);

    float gap = left ? to_right * to_right : past_left * past_left, before = descent->gaps[cut.feature];
    bound += gap - before;
    if (bound >= descent->nearest[descent->k - 1].distance)
        return;
    descent->gaps[cut.feature] = gap;
    descend(descent, left ? middle : first, left ? last : middle, bound);
    descent->gaps[cut.feature] = before;
}

static void descend_queries(size_t task, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Search *search = data;
    size_t end = MIN((task + 1) * QUERIES_PER_TASK, search->queries->n_rows);
    for (size_t query = task * QUERIES_PER_TASK; query < end; query++) {
        Descent descent = {.tree = search->neighbours,
                           .query = pt_dataset_row(search->queries, query).values,
                           .k = search->k,
                           .nearest = start_query(search, query)};
        descend(&descent, 0, search->neighbours->n_leaves, 0);
    }
}

PtNeighbour *pt_neighbours_find(const PtNeighbours *neighbours, const PtDataset *queries, uint32_t k, unsigned threads)
{
    g_assert(k > 0 && k <= neighbours->count && queries->n_features == neighbours->width);
    g_assert(neighbours->products || !pt_dataset_is_sparse(queries));
    Search search = {neighbours, queries, k, g_new(PtNeighbour, queries->n_rows * k + 1)};
    if (neighbours->products)
        pt_products_each(neighbours->products, queries, threads, scan_query, &search);
    else
        pt_parallel_for(threads, pt_block_count(queries->n_rows, QUERIES_PER_TASK), descend_queries, &search);
    return search.found;
}
