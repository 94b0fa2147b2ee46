/* One thread's trip through a network and back, for a few examples. */
#pragma once

#include "learn/matrix.h"
#include "learn/networks/network.h"
#include "learn/random.h"

typedef struct {
    const uint32_t *ids; /* tokens, or a row's features in ascending order */
    const float *values; /* per feature; NULL for tokens */
    size_t length;
    uint32_t label;
    float weight;
} PtExample;

/* A pass's result. Only the table rows that its examples name have a gradient. */
typedef struct {
    double loss;      /* weighted and summed */
    GArray *inputs;   /* uint32_t: those rows */
    GArray *of_rows;  /* float: inputs x width */
    float *of_others; /* of the weights after the table */
} PtGradient;

void pt_gradient_init(PtGradient *gradient, const PtNetwork *network);
void pt_gradient_clear(PtGradient *gradient);

struct PtPass {
    const PtNetwork *network;
    const PtExample *examples;
    size_t count;
    float dropout;
    PtRandom random;
    PtGradient *gradient;

    PtMatrix rows;   /* a copy of each table row that the examples name */
    uint32_t *slots; /* per input, its place in `rows` */
    float *features; /* count x n_features */
    GArray *buffers;
    size_t n_taken;
};

PtPass *pt_pass_new(const PtNetwork *network);
void pt_pass_free(PtPass *pass);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPass, pt_pass_free)

/* Sets gradient->loss alone, without dropout. */
void pt_pass_measure(PtPass *pass, const PtExample *examples, size_t count, PtGradient *gradient);

/* Sets all of `gradient`, with the pass's `dropout` and `random`. */
void pt_pass_learn(PtPass *pass, const PtExample *examples, size_t count, PtGradient *gradient);

/* Scratch space that lasts until the next trip, and is then used again. */
void *pt_pass_take(PtPass *pass, size_t count, size_t item_size);
float *pt_pass_zeros(PtPass *pass, size_t count);

static inline size_t pt_pass_slot(const PtPass *pass, uint32_t id)
{
    return pass->slots[pt_network_input(pass->network, id)];
}

/* Where the gradients of `weights` go. */
static inline float *pt_pass_gradients(const PtPass *pass, const float *weights)
{
    return pass->gradient->of_others + (weights - pass->network->weights - pass->network->encoder_start);
}

static inline float *pt_pass_row_gradients(const PtPass *pass, size_t slot)
{
    return &g_array_index(pass->gradient->of_rows, float, slot * pass->rows.n_columns);
}

/* Returns inputs x the transpose of `weights`, which has `n_out` rows. */
float *pt_pass_project(PtPass *pass, PtMatrix inputs, float *weights, size_t n_out);
