/* Both encoders start by multiplying a token's embedding by one matrix. Logs repeat their tokens, so a stream keeps
 * those products, each in the slot that the token's low bits name. */
#include "learn/networks/head.h"
#include "learn/networks/panels.h"
#include "learn/networks/sequence.h"

#include <string.h>

enum {
    CACHED_FLOATS = 1 << 21
};

struct PtSequenceStream {
    const PtNetwork *network;
    float *state;
    size_t n_projected;
    float *projector; /* in panels */
    uint32_t slot_mask;
    uint32_t *holders; /* per slot: 1 + its token, or 0 */
    float *cache;
};

PtSequenceStream *pt_sequence_stream_new(const PtSequenceModel *model)
{
    const PtShape *shape = &model->shape;
    PtSequenceStream *stream = g_new(PtSequenceStream, 1);
    stream->network = model;
    stream->state = pt_floats_new(model->encoder->count_state(shape));
    stream->n_projected = model->encoder->count_projected(shape);
    stream->projector = pt_floats_new(pt_panels_size(shape->width, stream->n_projected));
    pt_panels_pack(stream->projector, model->weights + model->encoder_start, shape->width, stream->n_projected);
    size_t n_slots = 1;
    while (n_slots < shape->n_inputs && 2 * n_slots * stream->n_projected <= CACHED_FLOATS)
        n_slots *= 2;
    stream->slot_mask = (uint32_t)n_slots - 1;
    stream->holders = g_new0(uint32_t, n_slots);
    stream->cache = g_aligned_alloc(n_slots * stream->n_projected, sizeof(float), 64);
    if (model->encoder->open)
        model->encoder->open(model, stream->state);
    pt_sequence_stream_reset(stream);
    return stream;
}

void pt_sequence_stream_free(PtSequenceStream *stream)
{
    if (!stream)
        return;
    g_aligned_free(stream->state);
    g_aligned_free(stream->projector);
    g_aligned_free(stream->cache);
    g_free(stream->holders);
    g_free(stream);
}

void pt_sequence_stream_reset(PtSequenceStream *stream)
{
    stream->network->encoder->reset(stream->network, stream->state);
}

void pt_sequence_stream_save(const PtSequenceStream *stream, GByteArray *out)
{
    for (size_t i = 0; i < stream->network->encoder->count_memory(&stream->network->shape); i++)
        pt_put_f32(out, stream->state[i]);
}

void pt_sequence_stream_load(PtSequenceStream *stream, PtReader *in)
{
    for (size_t i = 0; i < stream->network->encoder->count_memory(&stream->network->shape); i++)
        stream->state[i] = pt_get_f32(in);
}

static void project(PtSequenceStream *stream, uint32_t input, float *projected)
{
    memset(projected, 0, stream->n_projected * sizeof *projected);
    pt_panels_add_product(projected, pt_network_row(stream->network, input), stream->network->shape.width,
                          stream->projector, stream->n_projected);
}

void pt_sequence_stream_add(PtSequenceStream *stream, const uint32_t *tokens, size_t count)
{
    for (const uint32_t *end = tokens + count; tokens < end;) {
        const float *block[PT_STREAM_BLOCK];
        size_t size = 0;
        for (; tokens < end && size < PT_STREAM_BLOCK; tokens++) {
            uint32_t input = pt_network_input(stream->network, *tokens), slot = input & stream->slot_mask;
            float *projected = stream->cache + slot * stream->n_projected;
            if (stream->holders[slot] != input + 1) {
                if (stream->holders[slot] && size)
                    break; /* the block may still need what the slot holds */
                stream->holders[slot] = input + 1;
                project(stream, input, projected);
            }
            block[size++] = projected;
        }
        stream->network->encoder->advance(stream->network, stream->state, block, size);
    }
}

float pt_sequence_stream_probability(const PtSequenceStream *stream)
{
    float probability = 0;
    pt_head_predict(stream->network, stream->state, &probability);
    return probability;
}
