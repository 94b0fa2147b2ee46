#include "learn/networks/head.h"

#include "learn/networks/kernels.h"
#include "learn/networks/pass.h"

#define LARGEST_MARGIN 1e30F

G_STATIC_ASSERT(PT_MAX_CLASSES <= PT_MAX_UNITS);

PtHeadLayer pt_head_layer(const PtNetwork *network, uint32_t index)
{
    PtHeadLayer layer = {.n_out = network->n_features, .end = network->head_start};
    for (uint32_t i = 0; i <= index; i++) {
        layer.n_in = layer.n_out;
        layer.n_out = i < network->shape.n_hidden ? network->shape.units : network->shape.n_outputs;
        layer.start = layer.end;
        layer.biases = layer.start + layer.n_in * layer.n_out;
        layer.end = layer.biases + layer.n_out;
    }
    return layer;
}

/* Turns margins into probabilities, even margins that overflowed. */
static void to_probabilities(float *margins, size_t count)
{
    float largest = -LARGEST_MARGIN, total = 0;
    for (size_t i = 0; i < count; i++) {
        margins[i] = isnan(margins[i]) ? 0 : CLAMP(margins[i], -LARGEST_MARGIN, LARGEST_MARGIN);
        largest = MAX(largest, margins[i]);
    }
    if (count == 1) {
        margins[0] = pt_sigmoid(margins[0]);
        return;
    }
    for (size_t i = 0; i < count; i++)
        total += margins[i] = expf(margins[i] - largest);
    for (size_t i = 0; i < count; i++)
        margins[i] /= total;
}

void pt_head_predict(const PtNetwork *network, const float *features, float *outputs)
{
    float hidden[2][PT_MAX_UNITS];
    for (uint32_t index = 0; index <= network->shape.n_hidden; index++) {
        PtHeadLayer layer = pt_head_layer(network, index);
        float *out = index < network->shape.n_hidden ? hidden[index % 2] : outputs;
        pt_floats_repeat(out, network->weights + layer.biases, 1, layer.n_out);
        pt_floats_add_product(out, features, 1, layer.n_in, network->weights + layer.start, layer.n_out);
        if (out != outputs)
            pt_floats_rectify(out, layer.n_out);
        features = out;
    }
    to_probabilities(outputs, network->shape.n_outputs);
}

/* Per layer, count x n_in. */
typedef struct {
    float *inputs[PT_MAX_LAYERS + 1];
    float *masks[PT_MAX_LAYERS + 1]; /* NULL without dropout */
} Trail;

/* Each random number decides four units. */
static float *draw_mask(PtPass *pass, size_t count)
{
    float *mask = pt_pass_take(pass, count, sizeof(float));
    const float choices[] = {0, 1 / (1 - pass->dropout)};
    uint16_t threshold = (uint16_t)(pass->dropout * 65536);
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        bits = i % 4 ? bits >> 16 : pt_random_next(&pass->random);
        mask[i] = choices[(uint16_t)bits >= threshold];
    }
    return mask;
}

PT_VECTORIZED static void apply_mask(float *restrict values, const float *mask, size_t count)
{
    for (size_t i = 0; mask && i < count; i++)
        values[i] *= mask[i];
}

/* Sets the loss, and leaves its gradient in place of the margins. */
static void score(PtPass *pass, float *margins)
{
    size_t width = pass->network->shape.n_outputs;
    pass->gradient->loss = 0;
    for (size_t e = 0; e < pass->count; e++, margins += width) {
        const PtExample *example = &pass->examples[e];
        to_probabilities(margins, width);
        float truth = width > 1 ? margins[example->label] : example->label ? margins[0] : 1 - margins[0];
        pass->gradient->loss -= example->weight * log(MAX(truth, 1e-7));
        for (size_t i = 0; i < width; i++) {
            float target = (float)(example->label == (width > 1 ? i : 1));
            margins[i] = pt_unless_faded(example->weight * (margins[i] - target));
        }
    }
}

/* Returns the gradients of the margins. */
static float *forward(PtPass *pass, bool drops, Trail *trail)
{
    const PtNetwork *network = pass->network;
    float *values = pass->features;
    for (uint32_t index = 0; index <= network->shape.n_hidden; index++) {
        PtHeadLayer layer = pt_head_layer(network, index);
        if (index > 0)
            pt_floats_rectify(values, pass->count * layer.n_in);
        trail->inputs[index] = values;
        trail->masks[index] = drops ? draw_mask(pass, pass->count * layer.n_in) : NULL;
        apply_mask(values, trail->masks[index], pass->count * layer.n_in);
        values = pt_pass_take(pass, pass->count * layer.n_out, sizeof(float));
        pt_floats_repeat(values, network->weights + layer.biases, pass->count, layer.n_out);
        pt_matrix_multiply(pt_matrix(trail->inputs[index], pass->count, layer.n_in),
                           pt_matrix(network->weights + layer.start, layer.n_in, layer.n_out), 1, values);
    }
    score(pass, values);
    return values;
}

void pt_head_measure(PtPass *pass)
{
    Trail trail;
    forward(pass, false, &trail);
}

float *pt_head_learn(PtPass *pass)
{
    const PtNetwork *network = pass->network;
    Trail trail;
    float *gradients = forward(pass, pass->dropout > 0, &trail);
    for (uint32_t index = network->shape.n_hidden + 1; index-- > 0;) {
        PtHeadLayer layer = pt_head_layer(network, index);
        float *weights = network->weights + layer.start;
        PtMatrix later = pt_matrix(gradients, pass->count, layer.n_out);
        pt_matrix_multiply(pt_transposed(pt_matrix(trail.inputs[index], pass->count, layer.n_in)), later, 1,
                           pt_pass_gradients(pass, weights));
        pt_floats_add_rows(pt_pass_gradients(pass, network->weights + layer.biases), gradients, pass->count,
                           layer.n_out);
        gradients = pt_pass_project(pass, later, weights, layer.n_in);
        apply_mask(gradients, trail.masks[index], pass->count * layer.n_in);
        if (index > 0)
            pt_floats_rectify_backward(gradients, trail.inputs[index], pass->count * layer.n_in);
    }
    return gradients;
}
