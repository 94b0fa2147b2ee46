/* What all networks are made of: a table with one row per token or feature; an encoder, which turns the rows that an
 * example names into a fixed number of features; and a head of dense layers (learn/networks/head.h).
 * The weights are one block, in that order. */
#pragma once

#include "learn/learner.h"

#define PT_MAX_WEIGHTS (1U << 26)

enum {
    PT_MAX_UNITS = 1024,
    PT_MAX_LAYERS = 8,
    PT_STREAM_BLOCK = 32,
};

typedef struct {
    uint32_t n_inputs, width; /* of the table */
    uint32_t units;           /* of each layer, or filters of each width */
    uint32_t depth;           /* LSTM layers, or filter widths */
    uint32_t narrowest;       /* filter width */
    uint32_t n_hidden;        /* layers of the head before its output */
    uint32_t n_outputs;
} PtShape;

typedef struct PtPass PtPass;
typedef struct PtNetwork PtNetwork;

typedef struct PtSequenceEncoder {
    size_t shard_size; /* the examples of one pass; threads share a batch by these */
    size_t (*count_weights)(const PtShape *shape);
    size_t (*count_features)(const PtShape *shape);
    /* Optional: changes the encoder's weights from their random start. */
    void (*initialise)(const PtShape *shape, float *weights);
    /* Fills pass->features, and returns what `backward` needs. */
    void *(*forward)(PtPass *pass);
    /* From the features' gradients, which it may overwrite, adds to those of its weights and of the table's rows. */
    void (*backward)(PtPass *pass, void *kept, float *feature_gradients);

    /* The rest is for sequences. Their weights start with a matrix that projects a token's row, and a stream's state
     * starts with the features. */
    size_t (*count_projected)(const PtShape *shape);
    size_t (*count_state)(const PtShape *shape);
    size_t (*count_memory)(const PtShape *shape); /* the start of the state: all that it knows of the tokens so far */
    void (*open)(const PtNetwork *network, float *state); /* optional: fills what outlasts a reset */
    void (*reset)(const PtNetwork *network, float *state);
    /* Takes 1 to PT_STREAM_BLOCK tokens, each as its projected row. */
    void (*advance)(const PtNetwork *network, float *state, const float *const *projected, size_t count);
    void (*round)(const PtShape *shape, float *weights); /* optional: to what its stream keeps of them */
} PtSequenceEncoder;

extern const PtSequenceEncoder pt_encoder_cnn, pt_encoder_lstm, pt_encoder_rows;

struct PtNetwork {
    const PtSequenceEncoder *encoder;
    PtShape shape;
    size_t n_features;
    size_t encoder_start, head_start, n_weights;
    float *weights;
};

/* All weights are 0. */
PtNetwork *pt_network_new(const PtSequenceEncoder *encoder, PtShape shape, GError **error);
void pt_network_free(PtNetwork *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtNetwork, pt_network_free)

static inline float *pt_network_row(const PtNetwork *network, uint32_t input)
{
    return network->weights + (size_t)input * network->shape.width;
}

/* The table's last row stands for every input past it. */
static inline uint32_t pt_network_input(const PtNetwork *network, uint32_t id)
{
    return MIN(id, network->shape.n_inputs - 1);
}

/* Whether every weight is a number of a size that a file may hold. */
bool pt_network_is_sound(const PtNetwork *network);

void pt_network_save(const PtNetwork *network, GByteArray *out);
/* Gives NULL for bad input. */
PtNetwork *pt_network_load(const PtSequenceEncoder *encoder, PtReader *in);

/* Zeros, aligned for vector loads; free them with g_aligned_free. */
float *pt_floats_new(size_t count);
