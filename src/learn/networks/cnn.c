/* The convolutional encoder of Kim, "Convolutional Neural Networks for Sentence Classification" (2014): filters of
 * several widths, ReLU, and the maximum over time. Zeros pad only the start, so a prefix needs nothing that follows.
 *
 * A filter is a sum over its taps, and a tap's term depends on one token. So each distinct token is multiplied by all
 * taps once, and moving along a sequence only adds. Only the position of each maximum has a gradient.
 *
 * Weights: per width, per tap from the oldest token, per filter, a row as wide as the embedding; then per width, per
 * filter, a bias. State: the maxima; then per tap and filter, the sum up to that tap, for the next token to go on. */
#include "learn/networks/kernels.h"
#include "learn/networks/pass.h"

#define NO_PEAK UINT32_MAX

enum {
    LANES = 32
};

static size_t count_features(const PtShape *shape)
{
    return (size_t)shape->depth * shape->units;
}

static size_t count_projected(const PtShape *shape)
{
    return count_features(shape) * (2 * shape->narrowest + shape->depth - 1) / 2;
}

static size_t count_weights(const PtShape *shape)
{
    return count_projected(shape) * shape->width + count_features(shape);
}

static size_t count_state(const PtShape *shape)
{
    return count_features(shape) + count_projected(shape);
}

static float *biases_of(const PtNetwork *network)
{
    return network->weights + network->head_start - network->n_features;
}

static void reset(const PtNetwork *network, float *state)
{
    const PtShape *shape = &network->shape;
    memset(state, 0, network->n_features * sizeof *state);
    float *sums = state + network->n_features;
    for (size_t group = 0; group < shape->depth; group++) {
        pt_floats_repeat(sums, biases_of(network) + group * shape->units, shape->narrowest + group, shape->units);
        sums += (shape->narrowest + group) * shape->units;
    }
}

PT_INLINE void add(float *restrict sums, const float *restrict earlier, const float *restrict terms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] = earlier[i] + terms[i];
}

PT_INLINE void pool(float *restrict maxima, const float *restrict sums, size_t count)
{
    for (size_t i = 0; i < count; i++)
        maxima[i] = sums[i] > maxima[i] ? sums[i] : maxima[i];
}

/* Moves `lanes` filters of one width a token on. A filter's taps lie `stride` apart. */
PT_INLINE void slide(float *sums, const float *terms, const float *biases, float *maxima, size_t taps, size_t stride,
                     size_t lanes)
{
    for (size_t at = (taps - 1) * stride; at > 0; at -= stride)
        add(sums + at, sums + at - stride, terms + at, lanes);
    add(sums, biases, terms, lanes);
    pool(maxima, sums + (taps - 1) * stride, lanes);
}

PT_VECTORIZED static void step(const PtNetwork *network, float *state, const float *projected)
{
    size_t filters = network->shape.units, taps = network->shape.narrowest, whole = filters - filters % LANES;
    const float *biases = biases_of(network);
    float *sums = state + network->n_features;
    for (size_t first = 0; first < network->n_features; first += filters, taps++) {
        for (size_t i = 0; i < whole; i += LANES)
            slide(sums + i, projected + i, biases + first + i, state + first + i, taps, filters, LANES);
        if (whole < filters)
            slide(sums + whole, projected + whole, biases + first + whole, state + first + whole, taps, filters,
                  filters - whole);
        sums += taps * filters;
        projected += taps * filters;
    }
}

/* Brings `known` up to `maxima`, and notes the position for each that rose. */
PT_VECTORIZED static void note_peaks(uint32_t *restrict peaks, float *restrict known, const float *maxima, size_t count,
                                     uint32_t position)
{
    for (size_t i = 0; i < count; i++) {
        peaks[i] = maxima[i] > known[i] ? position : peaks[i];
        known[i] = maxima[i];
    }
}

static void *forward(PtPass *pass)
{
    const PtNetwork *network = pass->network;
    size_t n_projected = count_projected(&network->shape), n_features = network->n_features;
    const float *projected = pt_pass_project(pass, pass->rows, network->weights + network->encoder_start, n_projected);
    float *state = pt_pass_take(pass, count_state(&network->shape), sizeof *state);
    uint32_t *peaks = pt_pass_take(pass, pass->count * n_features, sizeof *peaks);
    for (size_t i = 0; i < pass->count * n_features; i++)
        peaks[i] = NO_PEAK;
    for (size_t e = 0; e < pass->count; e++) {
        const PtExample *example = &pass->examples[e];
        reset(network, state);
        for (uint32_t at = 0; at < example->length; at++) {
            step(network, state, projected + pt_pass_slot(pass, example->ids[at]) * n_projected);
            note_peaks(peaks + e * n_features, pass->features + e * n_features, state, n_features, at);
        }
    }
    return peaks;
}

/* `weights` is the filter's row for its first tap. */
static void filter_backward(PtPass *pass, const uint32_t *tokens, size_t peak, size_t taps, const float *weights,
                            float gradient)
{
    size_t width = pass->network->shape.width;
    for (size_t tap = 0; tap < taps; tap++, weights += pass->network->shape.units * width) {
        if (peak + tap + 1 < taps)
            continue;
        size_t slot = pt_pass_slot(pass, tokens[peak + tap + 1 - taps]);
        pt_floats_add_scaled(pt_pass_gradients(pass, weights), pass->rows.values + slot * width, gradient, width);
        pt_floats_add_scaled(pt_pass_row_gradients(pass, slot), weights, gradient, width);
    }
}

static void backward(PtPass *pass, void *kept, float *feature_gradients)
{
    const PtNetwork *network = pass->network;
    const PtShape *shape = &network->shape;
    const uint32_t *peaks = kept;
    const float *weights = network->weights + network->encoder_start;
    float *bias_gradients = pt_pass_gradients(pass, biases_of(network));
    for (size_t group = 0, feature = 0; group < shape->depth; group++) {
        size_t taps = shape->narrowest + group;
        for (size_t filter = 0; filter < shape->units; filter++, feature++) {
            for (size_t e = 0, at = feature; e < pass->count; e++, at += network->n_features) {
                if (peaks[at] == NO_PEAK || feature_gradients[at] == 0)
                    continue;
                bias_gradients[feature] += feature_gradients[at];
                filter_backward(pass, pass->examples[e].ids, peaks[at], taps, weights + filter * shape->width,
                                feature_gradients[at]);
            }
        }
        weights += taps * shape->units * shape->width;
    }
}

static void advance(const PtNetwork *network, float *state, const float *const *projected, size_t count)
{
    for (size_t i = 0; i < count; i++)
        step(network, state, projected[i]);
}

const PtSequenceEncoder pt_encoder_cnn = {
    .shard_size = 16,
    .count_weights = count_weights,
    .count_features = count_features,
    .forward = forward,
    .backward = backward,
    .count_projected = count_projected,
    .count_state = count_state,
    .count_memory = count_state,
    .reset = reset,
    .advance = advance,
};
