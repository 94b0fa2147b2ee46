#include "learn/networks/pass.h"

#include "learn/networks/head.h"

#include <string.h>

#define NO_SLOT UINT32_MAX

typedef struct {
    void *bytes;
    size_t size;
} Buffer;

void pt_gradient_init(PtGradient *gradient, const PtNetwork *network)
{
    *gradient = (PtGradient){0, g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_array_new(TRUE, TRUE, sizeof(float)),
                             pt_floats_new(network->n_weights - network->encoder_start)};
}

void pt_gradient_clear(PtGradient *gradient)
{
    g_array_unref(gradient->inputs);
    g_array_unref(gradient->of_rows);
    g_aligned_free(gradient->of_others);
}

PtPass *pt_pass_new(const PtNetwork *network)
{
    PtPass *pass = g_new0(PtPass, 1);
    pass->network = network;
    pass->slots = g_new(uint32_t, network->shape.n_inputs);
    for (uint32_t input = 0; input < network->shape.n_inputs; input++)
        pass->slots[input] = NO_SLOT;
    pass->buffers = g_array_new(FALSE, TRUE, sizeof(Buffer));
    return pass;
}

void pt_pass_free(PtPass *pass)
{
    if (!pass)
        return;
    for (unsigned i = 0; i < pass->buffers->len; i++)
        g_aligned_free(g_array_index(pass->buffers, Buffer, i).bytes);
    g_array_unref(pass->buffers);
    g_free(pass->slots);
    g_free(pass);
}

void *pt_pass_take(PtPass *pass, size_t count, size_t item_size)
{
    if (pass->n_taken == pass->buffers->len)
        g_array_set_size(pass->buffers, pass->buffers->len + 1);
    Buffer *buffer = &g_array_index(pass->buffers, Buffer, pass->n_taken++);
    size_t size = count * item_size;
    if (buffer->size <= size) {
        g_aligned_free(buffer->bytes);
        buffer->size = size + size / 4 + 1;
        buffer->bytes = g_aligned_alloc(buffer->size, 1, 64);
    }
    return buffer->bytes;
}

float *pt_pass_zeros(PtPass *pass, size_t count)
{
    return memset(pt_pass_take(pass, count, sizeof(float)), 0, count * sizeof(float));
}

float *pt_pass_project(PtPass *pass, PtMatrix inputs, float *weights, size_t n_out)
{
    float *projected = pt_pass_take(pass, inputs.n_rows * n_out, sizeof(float));
    pt_matrix_multiply(inputs, pt_transposed(pt_matrix(weights, n_out, inputs.n_columns)), 0, projected);
    return projected;
}

static void gather_rows(PtPass *pass)
{
    const PtNetwork *network = pass->network;
    GArray *inputs = g_array_set_size(pass->gradient->inputs, 0);
    for (size_t e = 0; e < pass->count && inputs->len < network->shape.n_inputs; e++) {
        for (size_t i = 0; i < pass->examples[e].length; i++) {
            uint32_t input = pt_network_input(network, pass->examples[e].ids[i]);
            if (pass->slots[input] == NO_SLOT) {
                pass->slots[input] = inputs->len;
                g_array_append_val(inputs, input);
            }
        }
    }
    size_t width = network->shape.width;
    pass->rows = pt_matrix(pt_pass_take(pass, inputs->len * width, sizeof(float)), inputs->len, width);
    for (size_t slot = 0; slot < inputs->len; slot++)
        memcpy(pass->rows.values + slot * width, pt_network_row(network, g_array_index(inputs, uint32_t, slot)),
               width * sizeof(float));
}

static void travel(PtPass *pass, const PtExample *examples, size_t count, PtGradient *gradient, bool learns)
{
    const PtNetwork *network = pass->network;
    pass->examples = examples;
    pass->count = count;
    pass->gradient = gradient;
    pass->n_taken = 0;
    gather_rows(pass);
    pass->features = pt_pass_zeros(pass, count * network->n_features);
    void *kept = network->encoder->forward(pass);
    if (learns) {
        g_array_set_size(g_array_set_size(gradient->of_rows, 0), pass->rows.n_rows * pass->rows.n_columns);
        memset(gradient->of_others, 0, (network->n_weights - network->encoder_start) * sizeof(float));
        network->encoder->backward(pass, kept, pt_head_learn(pass));
    } else {
        pt_head_measure(pass);
    }
    for (size_t slot = 0; slot < gradient->inputs->len; slot++)
        pass->slots[g_array_index(gradient->inputs, uint32_t, slot)] = NO_SLOT;
}

void pt_pass_measure(PtPass *pass, const PtExample *examples, size_t count, PtGradient *gradient)
{
    travel(pass, examples, count, gradient, false);
}

void pt_pass_learn(PtPass *pass, const PtExample *examples, size_t count, PtGradient *gradient)
{
    travel(pass, examples, count, gradient, true);
}
