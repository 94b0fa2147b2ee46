/* Dense points lie in blocks of LANES, feature by feature, so that a few queries meet a whole block in registers.
 * Sparse points lie in an inverted index: per feature, the points that have it. */
#include "learn/products.h"

#include "base/parallel.h"
#include "learn/simd.h"

#include <math.h>

enum {
    LANES = 32,
    TILE = 4,          /* queries that share one load of a block */
    DENSE_BATCH = 32,  /* queries that share one pass through memory */
    SPARSE_BATCH = 16, /* queries per task */
};

typedef struct {
    uint32_t point;
    float value;
} Posting;

struct PtProducts {
    size_t count, stride; /* the stride is the count in whole blocks */
    uint32_t width;
    float *norms;
    float *blocks;
    size_t *starts; /* per feature, into `postings` */
    Posting *postings;
};

float pt_row_norm(PtRow row)
{
    double norm = 0;
    for (uint32_t i = 0; i < row.count; i++)
        norm += (double)row.values[i] * row.values[i];
    return (float)norm;
}

static void lay_blocks(PtProducts *products, const PtDataset *points)
{
    products->blocks = g_aligned_alloc0(products->stride * products->width + LANES, sizeof(float), 64);
    for (size_t point = 0; point < points->n_rows; point++) {
        const float *values = pt_dataset_row(points, point).values;
        float *lane = products->blocks + (point - point % LANES) * products->width + point % LANES;
        for (size_t feature = 0; feature < products->width; feature++)
            lane[feature * LANES] = values[feature];
    }
}

static void lay_postings(PtProducts *products, const PtDataset *points)
{
    size_t *starts = products->starts = g_new0(size_t, products->width + 2);
    for (size_t point = 0; point < points->n_rows; point++) {
        PtRow row = pt_dataset_row(points, point);
        for (uint32_t i = 0; i < row.count; i++)
            starts[pt_row_column(row, i) + 2]++;
    }
    for (uint32_t feature = 0; feature < products->width; feature++)
        starts[feature + 2] += starts[feature + 1];
    products->postings = g_new(Posting, starts[products->width + 1] + 1);
    for (size_t point = 0; point < points->n_rows; point++) {
        PtRow row = pt_dataset_row(points, point);
        for (uint32_t i = 0; i < row.count; i++)
            products->postings[starts[pt_row_column(row, i) + 1]++] = (Posting){(uint32_t)point, row.values[i]};
    }
}

PtProducts *pt_products_new(const PtDataset *points)
{
    PtProducts *products = g_new0(PtProducts, 1);
    products->count = points->n_rows;
    products->stride = pt_block_count(points->n_rows, LANES) * LANES;
    products->width = points->n_features;
    products->norms = g_new(float, points->n_rows + 1);
    for (size_t point = 0; point < points->n_rows; point++)
        products->norms[point] = pt_row_norm(pt_dataset_row(points, point));
    (pt_dataset_is_sparse(points) ? lay_postings : lay_blocks)(products, points);
    return products;
}

void pt_products_free(PtProducts *products)
{
    if (!products)
        return;
    g_free(products->norms);
    g_aligned_free(products->blocks);
    g_free(products->starts);
    g_free(products->postings);
    g_free(products);
}

/* fmaf rounds once on every processor, so the result is the same with and without the instruction. */
PT_VECTORIZED static void multiply_tile(const float *restrict block, size_t width, const float *const *queries,
                                        float *restrict out, size_t stride)
{
    float sums[TILE][LANES] = {0};
    for (size_t feature = 0; feature < width; feature++, block += LANES) {
#pragma GCC unroll 4
        for (size_t query = 0; query < TILE; query++)
            for (size_t lane = 0; lane < LANES; lane++)
                sums[query][lane] = fmaf(queries[query][feature], block[lane], sums[query][lane]);
    }
#pragma GCC unroll 4
    for (size_t query = 0; query < TILE; query++)
        for (size_t lane = 0; lane < LANES; lane++)
            out[query * stride + lane] = sums[query][lane];
}

static void multiply_dense(const PtProducts *products, const PtDataset *queries, size_t first, size_t count, float *out)
{
    const float *rows[DENSE_BATCH];
    for (size_t i = 0; i < DENSE_BATCH; i++)
        rows[i] = pt_dataset_row(queries, first + MIN(i, count - 1)).values;
    for (size_t point = 0; point < products->stride; point += LANES)
        for (size_t i = 0; i < count; i += TILE)
            multiply_tile(products->blocks + point * products->width, products->width, rows + i,
                          out + i * (products->stride + LANES) + point, products->stride + LANES);
}

static void multiply_sparse(const PtProducts *products, PtRow query, float *out)
{
    memset(out, 0, products->count * sizeof *out);
    for (uint32_t i = 0; i < query.count; i++) {
        const size_t *start = products->starts + pt_row_column(query, i);
        float value = query.values[i];
        for (const Posting *at = products->postings + start[0], *end = products->postings + start[1]; at < end; at++)
            out[at->point] += value * at->value;
    }
}

typedef struct {
    const PtProducts *products;
    const PtDataset *queries;
    size_t batch;
    float **scratch; /* per worker */
    void (*visit)(const PtProductRow *row, void *data);
    void *data;
} Sweep;

static void sweep_batch(size_t batch, unsigned worker, void *data)
{
    const Sweep *sweep = data;
    const PtProducts *products = sweep->products;
    size_t first = batch * sweep->batch, count = MIN(sweep->batch, sweep->queries->n_rows - first);
    /* The padding keeps the queries' results out of each other's cache sets. */
    size_t stride = products->stride + LANES;
    if (!sweep->scratch[worker]) {
        size_t rows = products->blocks ? MIN(DENSE_BATCH, sweep->queries->n_rows + TILE) : 1;
        sweep->scratch[worker] = g_aligned_alloc(rows * stride, sizeof(float), 64);
    }
    if (products->blocks)
        multiply_dense(products, sweep->queries, first, count, sweep->scratch[worker]);
    for (size_t i = 0; i < count; i++) {
        PtRow query = pt_dataset_row(sweep->queries, first + i);
        float *out = sweep->scratch[worker] + (products->blocks ? i * stride : 0);
        if (!products->blocks)
            multiply_sparse(products, query, out);
        sweep->visit(&(PtProductRow){first + i, pt_row_norm(query), products->count, products->norms, out},
                     sweep->data);
    }
}

void pt_products_each(const PtProducts *products, const PtDataset *queries, unsigned threads,
                      void (*visit)(const PtProductRow *row, void *data), void *data)
{
    g_assert(queries->n_features == products->width && pt_dataset_is_sparse(queries) == !products->blocks);
    threads = pt_thread_count(threads);
    g_autofree float **scratch = g_new0(float *, threads);
    Sweep sweep = {products, queries, products->blocks ? DENSE_BATCH : SPARSE_BATCH, scratch, visit, data};
    pt_parallel_for(threads, pt_block_count(queries->n_rows, sweep.batch), sweep_batch, &sweep);
    for (unsigned worker = 0; worker < threads; worker++)
        g_aligned_free(scratch[worker]);
}

PT_VECTORIZED static void to_distances(float *restrict products, const float *norms, size_t count, float query_norm)
{
    for (size_t point = 0; point < count; point++) {
        float distance = query_norm + norms[point] - 2 * products[point];
        products[point] = distance > 0 ? distance : 0;
    }
}

void pt_products_to_distances(const PtProductRow *row)
{
    to_distances(row->products, row->norms, row->count, row->query_norm);
}
