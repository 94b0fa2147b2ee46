#include "learn/networks/network.h"

#include "learn/networks/head.h"

#define LARGEST_WEIGHT 1e6F

float *pt_floats_new(size_t count)
{
    return g_aligned_alloc0(count + 1, sizeof(float), 64);
}

static PtNetwork lay_out(const PtSequenceEncoder *encoder, PtShape shape)
{
    PtNetwork network = {encoder, shape, .n_features = encoder->count_features(&shape)};
    network.encoder_start = (size_t)shape.n_inputs * shape.width;
    network.head_start = network.encoder_start + encoder->count_weights(&shape);
    network.n_weights = pt_head_layer(&network, shape.n_hidden).end;
    return network;
}

PtNetwork *pt_network_new(const PtSequenceEncoder *encoder, PtShape shape, GError **error)
{
    PtNetwork network = lay_out(encoder, shape);
    if (network.n_weights > PT_MAX_WEIGHTS) {
        pt_error_set(error, PT_ERROR_LIMIT, "the network would have %zu weights; the limit is %u, so make it narrower",
                     network.n_weights, PT_MAX_WEIGHTS);
        return NULL;
    }
    network.weights = pt_floats_new(network.n_weights);
    return g_memdup2(&network, sizeof network);
}

void pt_network_free(PtNetwork *network)
{
    if (network)
        g_aligned_free(network->weights);
    g_free(network);
}

bool pt_network_is_sound(const PtNetwork *network)
{
    for (size_t i = 0; i < network->n_weights; i++)
        if (!(fabsf(network->weights[i]) <= LARGEST_WEIGHT))
            return false;
    return true;
}

void pt_network_save(const PtNetwork *network, GByteArray *out)
{
    const PtShape *shape = &network->shape;
    const uint32_t sizes[] = {shape->n_inputs,  shape->width,    shape->units,    shape->depth,
                              shape->narrowest, shape->n_hidden, shape->n_outputs};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        pt_put_varint(out, sizes[i]);
    for (size_t i = 0; i < network->n_weights; i++)
        pt_put_f32(out, network->weights[i]);
}

static uint32_t get_size(PtReader *in, uint32_t largest)
{
    uint32_t size = (uint32_t)pt_get_index(in, largest + 1);
    if (size == 0)
        pt_reader_fail(in);
    return size;
}

PtNetwork *pt_network_load(const PtSequenceEncoder *encoder, PtReader *in)
{
    PtShape shape;
    shape.n_inputs = get_size(in, PT_MAX_FEATURES);
    shape.width = get_size(in, PT_MAX_UNITS);
    shape.units = get_size(in, PT_MAX_UNITS);
    shape.depth = get_size(in, PT_MAX_LAYERS);
    shape.narrowest = get_size(in, PT_MAX_LAYERS);
    shape.n_hidden = (uint32_t)pt_get_index(in, PT_MAX_LAYERS + 1);
    shape.n_outputs = get_size(in, PT_MAX_CLASSES);
    if (in->failed || lay_out(encoder, shape).n_weights > pt_reader_left(in) / sizeof(float))
        return NULL;
    g_autoptr(PtNetwork) network = pt_network_new(encoder, shape, NULL);
    for (size_t i = 0; network && i < network->n_weights; i++)
        network->weights[i] = pt_get_f32(in);
    return network && pt_network_is_sound(network) ? g_steal_pointer(&network) : NULL;
}
