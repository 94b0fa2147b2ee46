/* A perceptron's first layer: the table's rows, summed by an example's values, plus biases, through ReLU. */
#include "learn/networks/rows.h"

#include "learn/networks/kernels.h"

static size_t count_units(const PtShape *shape)
{
    return shape->width;
}

void pt_rows_encode(const PtNetwork *network, const PtExample *example, float *features)
{
    size_t units = network->n_features;
    pt_floats_repeat(features, network->weights + network->encoder_start, 1, units);
    /* An example as long as the table names each row, in order. */
    if (example->length == network->shape.n_inputs)
        pt_floats_add_product(features, example->values, 1, example->length, network->weights, units);
    else
        for (size_t i = 0; i < example->length; i++)
            pt_floats_add_scaled(features, pt_network_row(network, example->ids[i]), example->values[i], units);
    pt_floats_rectify(features, units);
}

/* Returns the examples as one matrix if all are dense, else NULL. */
static void *forward(PtPass *pass)
{
    const PtNetwork *network = pass->network;
    size_t units = network->n_features, n_inputs = network->shape.n_inputs;
    bool dense = true;
    for (size_t e = 0; e < pass->count; e++)
        dense = dense && pass->examples[e].length == n_inputs;
    if (!dense) {
        for (size_t e = 0; e < pass->count; e++)
            pt_rows_encode(network, &pass->examples[e], pass->features + e * units);
        return NULL;
    }
    float *values = pt_pass_take(pass, pass->count * n_inputs, sizeof *values);
    for (size_t e = 0; e < pass->count; e++)
        memcpy(values + e * n_inputs, pass->examples[e].values, n_inputs * sizeof *values);
    pt_floats_repeat(pass->features, network->weights + network->encoder_start, pass->count, units);
    pt_matrix_multiply(pt_matrix(values, pass->count, n_inputs), pass->rows, 1, pass->features);
    pt_floats_rectify(pass->features, pass->count * units);
    return values;
}

static void backward(PtPass *pass, void *dense, float *gradients)
{
    const PtNetwork *network = pass->network;
    size_t units = network->n_features;
    pt_floats_rectify_backward(gradients, pass->features, pass->count * units);
    pt_floats_add_rows(pt_pass_gradients(pass, network->weights + network->encoder_start), gradients, pass->count,
                       units);
    if (dense) {
        pt_matrix_multiply(pt_transposed(pt_matrix(dense, pass->count, network->shape.n_inputs)),
                           pt_matrix(gradients, pass->count, units), 1, pt_pass_row_gradients(pass, 0));
        return;
    }
    for (size_t e = 0; e < pass->count; e++) {
        const PtExample *example = &pass->examples[e];
        for (size_t i = 0; i < example->length; i++)
            pt_floats_add_scaled(pt_pass_row_gradients(pass, pt_pass_slot(pass, example->ids[i])),
                                 gradients + e * units, example->values[i], units);
    }
}

const PtSequenceEncoder pt_encoder_rows = {
    .shard_size = 64,
    .count_weights = count_units,
    .count_features = count_units,
    .forward = forward,
    .backward = backward,
};
