/* Adam is that of Kingma and Ba (2015). A table row moves, and its moments age, only in steps that use it.
 * A batch is cut into shards of a fixed size, each with its own random numbers, and their gradients are summed in
 * order: the threads never change the result. */
#include "learn/networks/trainer.h"

#include "base/parallel.h"
#include "learn/networks/head.h"
#include "learn/networks/kernels.h"

#define MEAN_DECAY 0.9F
#define SQUARE_DECAY 0.999F
#define EPSILON 1e-8F

typedef struct {
    PtNetwork *network;
    size_t batch_size;
    float learning_rate, dropout;
    PtRandom random;
    PtPool *pool;
    GPtrArray *passes;      /* per worker */
    GArray *gradients;      /* PtGradient per shard */
    float *means, *squares; /* Adam's moments, per weight */
    double mean_bias, square_bias;
    float *row_sums; /* the batch's gradient of the table; zeros between steps */
    bool *used;      /* per table row: it is in `row_sums` */

    const PtExample *batch;
    size_t count;
    uint64_t batch_seed;
    bool learns;
} Trainer;

static void trainer_clear(Trainer *trainer)
{
    pt_pool_free(trainer->pool);
    g_ptr_array_unref(trainer->passes);
    g_array_unref(trainer->gradients);
    g_aligned_free(trainer->means);
    g_aligned_free(trainer->squares);
    g_aligned_free(trainer->row_sums);
    g_free(trainer->used);
}

static Trainer trainer_for(PtNetwork *network, const PtParams *params, const PtFitOptions *options)
{
    Trainer trainer = {
        .network = network,
        .batch_size = (size_t)pt_params_get(params, "batch"),
        .learning_rate = (float)pt_params_get(params, "learning_rate"),
        .dropout = (float)pt_params_get(params, "dropout"),
        .random = pt_random(options->seed, 0),
        .pool = pt_pool_new(options->threads),
        .passes = g_ptr_array_new_with_free_func((GDestroyNotify)pt_pass_free),
        .gradients = g_array_new(FALSE, FALSE, sizeof(PtGradient)),
        .means = pt_floats_new(network->n_weights),
        .squares = pt_floats_new(network->n_weights),
        .row_sums = pt_floats_new(network->encoder_start),
        .used = g_new0(bool, network->shape.n_inputs),
    };
    g_ptr_array_set_size(trainer.passes, (int)pt_pool_threads(trainer.pool));
    g_array_set_size(trainer.gradients, pt_block_count(trainer.batch_size, network->encoder->shard_size));
    g_array_set_clear_func(trainer.gradients, (GDestroyNotify)pt_gradient_clear);
    for (unsigned shard = 0; shard < trainer.gradients->len; shard++)
        pt_gradient_init(&g_array_index(trainer.gradients, PtGradient, shard), network);
    return trainer;
}

static void randomise(PtRandom *random, float *weights, size_t count, double bound)
{
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)((2 * pt_random_uniform(random) - 1) * bound);
}

static void initialise(PtNetwork *network, const GArray *train, PtRandom *random)
{
    const PtShape *shape = &network->shape;
    g_autofree bool *named = g_new0(bool, shape->n_inputs);
    double squares = 0;
    for (unsigned e = 0; e < train->len; e++) {
        const PtExample *example = &g_array_index(train, PtExample, e);
        for (size_t i = 0; i < example->length; i++) {
            named[pt_network_input(network, example->ids[i])] = true;
            squares += example->values ? (double)example->values[i] * example->values[i] : 0;
        }
    }
    /* A sum of rows should start no larger than one row does. */
    double bound = 0.5 / sqrt(MAX(squares / train->len, 1));
    for (uint32_t input = 0; input < shape->n_inputs; input++)
        if (named[input])
            randomise(random, pt_network_row(network, input), shape->width, bound);
    float *weights = network->weights + network->encoder_start;
    randomise(random, weights, network->head_start - network->encoder_start, 1 / sqrt(shape->width + shape->units));
    if (network->encoder->initialise)
        network->encoder->initialise(shape, weights);
    for (uint32_t index = 0; index <= shape->n_hidden; index++) {
        PtHeadLayer layer = pt_head_layer(network, index);
        double gain = index < shape->n_hidden ? 6 : 1;
        randomise(random, network->weights + layer.start, layer.biases - layer.start, sqrt(gain / (double)layer.n_in));
    }
}

static void run_shard(size_t shard, unsigned worker, void *data)
{
    Trainer *trainer = data;
    if (!trainer->passes->pdata[worker])
        trainer->passes->pdata[worker] = pt_pass_new(trainer->network);
    PtPass *pass = trainer->passes->pdata[worker];
    pass->dropout = trainer->dropout;
    pass->random = pt_random(trainer->batch_seed, shard);
    size_t size = trainer->network->encoder->shard_size, first = shard * size;
    (trainer->learns ? pt_pass_learn : pt_pass_measure)(pass, trainer->batch + first, MIN(size, trainer->count - first),
                                                        &g_array_index(trainer->gradients, PtGradient, shard));
}

/* Returns the number of shards. */
static size_t run_batch(Trainer *trainer, const GArray *examples, size_t first, bool learns)
{
    trainer->batch = &g_array_index(examples, PtExample, first);
    trainer->count = MIN(trainer->batch_size, examples->len - first);
    trainer->batch_seed = learns ? pt_random_next(&trainer->random) : 0;
    trainer->learns = learns;
    size_t n_shards = pt_block_count(trainer->count, trainer->network->encoder->shard_size);
    pt_pool_run(trainer->pool, n_shards, run_shard, trainer);
    return n_shards;
}

PT_VECTORIZED static void adam(float *restrict weights, float *restrict means, float *restrict squares,
                               float *restrict gradients, size_t count, float rate)
{
    for (size_t i = 0; i < count; i++) {
        float gradient = fabsf(gradients[i]) > 1e-16F ? gradients[i] : 0; /* its square must not be subnormal */
        means[i] = pt_unless_faded(MEAN_DECAY * means[i] + (1 - MEAN_DECAY) * gradient);
        squares[i] = pt_unless_faded(SQUARE_DECAY * squares[i] + (1 - SQUARE_DECAY) * gradient * gradient);
        weights[i] -= rate * means[i] / (sqrtf(squares[i]) + EPSILON);
        gradients[i] = 0;
    }
}

static void move(Trainer *trainer, size_t first, float *gradients, size_t count, float rate)
{
    adam(trainer->network->weights + first, trainer->means + first, trainer->squares + first, gradients, count, rate);
}

static void take_step(Trainer *trainer, size_t n_shards)
{
    const PtNetwork *network = trainer->network;
    const PtGradient *shards = &g_array_index(trainer->gradients, PtGradient, 0);
    size_t width = network->shape.width, n_others = network->n_weights - network->encoder_start;
    trainer->mean_bias += (1 - trainer->mean_bias) * (1 - MEAN_DECAY);
    trainer->square_bias += (1 - trainer->square_bias) * (1 - SQUARE_DECAY);
    float rate = (float)(trainer->learning_rate * sqrt(trainer->square_bias) / trainer->mean_bias);

    for (const PtGradient *shard = shards; shard < shards + n_shards; shard++) {
        if (shard != shards)
            pt_floats_add_rows(shards->of_others, shard->of_others, 1, n_others);
        for (size_t slot = 0; slot < shard->inputs->len; slot++) {
            uint32_t input = g_array_index(shard->inputs, uint32_t, slot);
            trainer->used[input] = true;
            pt_floats_add_rows(trainer->row_sums + input * width, &g_array_index(shard->of_rows, float, slot *width), 1,
                               width);
        }
    }
    move(trainer, network->encoder_start, shards->of_others, n_others, rate);
    for (const PtGradient *shard = shards; shard < shards + n_shards; shard++) {
        for (size_t slot = 0; slot < shard->inputs->len; slot++) {
            uint32_t input = g_array_index(shard->inputs, uint32_t, slot);
            if (trainer->used[input])
                move(trainer, input * width, trainer->row_sums + input * width, width, rate);
            trainer->used[input] = false;
        }
    }
}

static void shuffle(GArray *examples, PtRandom *random)
{
    g_autofree uint32_t *order = pt_range_new(examples->len);
    g_autofree PtExample *before = g_memdup2(examples->data, examples->len * sizeof *before);
    pt_random_shuffle(random, order, examples->len, examples->len);
    for (unsigned i = 0; i < examples->len; i++)
        g_array_index(examples, PtExample, i) = before[order[i]];
}

static double measure(Trainer *trainer, const GArray *examples)
{
    double loss = 0;
    for (size_t first = 0; first < examples->len; first += trainer->batch_size)
        for (size_t shard = 0, n_shards = run_batch(trainer, examples, first, false); shard < n_shards; shard++)
            loss += g_array_index(trainer->gradients, PtGradient, shard).loss;
    return loss;
}

/* Drops examples without weight, and makes a batch weigh 1 on average. */
static void rescale(GArray *examples, size_t batch_size)
{
    PtExample *items = (void *)examples->data;
    double total = 0;
    unsigned count = 0;
    for (unsigned i = 0; i < examples->len; i++) {
        total += items[i].weight;
        if (items[i].weight > 0)
            items[count++] = items[i];
    }
    g_array_set_size(examples, count);
    for (unsigned i = 0; i < count; i++)
        items[i].weight = (float)(items[i].weight / total * count / (double)MIN(batch_size, count));
}

static void run_epochs(Trainer *trainer, GArray *train, const GArray *validation, const PtParams *params,
                       const PtFitOptions *options)
{
    PtNetwork *network = trainer->network;
    unsigned epochs = (unsigned)pt_params_get(params, "epochs"), patience = (unsigned)pt_params_get(params, "patience");
    size_t bytes = network->n_weights * sizeof *network->weights;
    g_autofree float *best = NULL;
    double least = INFINITY;
    for (unsigned epoch = 0, best_epoch = 0; epoch < epochs && epoch <= best_epoch + patience; epoch++) {
        shuffle(train, &trainer->random);
        for (size_t first = 0; first < train->len; first += trainer->batch_size) {
            take_step(trainer, run_batch(trainer, train, first, true));
            pt_fit_report(options, (epoch + (double)first / train->len) / epochs);
        }
        if (validation->len == 0) {
            best_epoch = epoch;
            continue;
        }
        double loss = measure(trainer, validation);
        if (loss < least && pt_network_is_sound(network)) {
            least = loss;
            best_epoch = epoch;
            best = memcpy(best ? best : g_malloc(bytes), network->weights, bytes);
        }
    }
    if (best)
        memcpy(network->weights, best, bytes);
}

PtNetwork *pt_network_train(const PtSequenceEncoder *encoder, PtShape shape, GArray *train, GArray *validation,
                            const PtParams *params, const PtFitOptions *options, GError **error)
{
    g_autoptr(PtNetwork) network = pt_matrix_open(error) ? pt_network_new(encoder, shape, error) : NULL;
    if (!network)
        return NULL;
    Trainer trainer = trainer_for(network, params, options);
    rescale(train, trainer.batch_size);
    rescale(validation, trainer.batch_size);
    initialise(network, train, &trainer.random);
    run_epochs(&trainer, train, validation, params, options);
    trainer_clear(&trainer);
    if (pt_network_is_sound(network))
        return g_steal_pointer(&network);
    pt_error_set(error, PT_ERROR_INPUT, "the network's weights grew without bound; lower learning_rate");
    return NULL;
}
