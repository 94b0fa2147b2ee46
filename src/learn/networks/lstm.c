/* Stacked LSTM layers (Hochreiter and Schmidhuber, 1997, with forget gates); the features are the top layer's last
 * output. Gates come in PyTorch's order: input, forget, candidate, output.
 *
 * Weights, per layer: 4 units x its input, 4 units x units, and 4 units of biases. The first layer multiplies each
 * distinct token once. A pass orders its sequences longest first and packs them step by step, so nothing is padded:
 * the rows of a step are those of the sequences that are still going. */
#include "learn/networks/byte_matrix.h"
#include "learn/networks/kernels.h"
#include "learn/networks/pass.h"

enum {
    GATES = 4,
    SHARD_SIZE = 16,
};

/* Places among the encoder's weights. */
typedef struct {
    size_t n_in, input, recurrent, biases, end;
} Layer;

static size_t count_features(const PtShape *shape)
{
    return shape->units;
}

static size_t count_gates(const PtShape *shape)
{
    return (size_t)GATES * shape->units;
}

static Layer layer_of(const PtShape *shape, size_t index)
{
    Layer layer = {0};
    for (size_t i = 0; i <= index; i++) {
        layer.n_in = i ? shape->units : shape->width;
        layer.input = layer.end;
        layer.recurrent = layer.input + count_gates(shape) * layer.n_in;
        layer.biases = layer.recurrent + count_gates(shape) * shape->units;
        layer.end = layer.biases + count_gates(shape);
    }
    return layer;
}

static size_t count_weights(const PtShape *shape)
{
    return layer_of(shape, shape->depth - 1).end;
}

/* Forget gates start open, for spans spread from 2 to 256 tokens (Tallec and Ollivier, 2018), so that a gradient
 * reaches early evidence from the first step of training. */
static void initialise(const PtShape *shape, float *weights)
{
    for (size_t index = 0; index < shape->depth; index++) {
        float *biases = weights + layer_of(shape, index).biases;
        for (size_t unit = 0; unit < shape->units; unit++) {
            biases[shape->units + unit] = 5.5F * (float)(unit + 1) / (float)shape->units;
            biases[unit] = -biases[shape->units + unit] / 2;
        }
    }
}

PT_INLINE void open_gates(float *restrict inputs, float *restrict forgets, float *restrict candidates,
                          float *restrict outputs, const float *restrict terms, float *restrict cells, size_t units)
{
    for (size_t i = 0; i < units; i++) {
        inputs[i] = pt_squash(inputs[i] + terms[i]);
        forgets[i] = pt_squash(forgets[i] + terms[units + i]);
        candidates[i] = pt_tanh(candidates[i] + terms[2 * units + i]);
        outputs[i] = pt_squash(outputs[i] + terms[3 * units + i]);
        cells[i] = pt_unless_faded(fmaf(forgets[i], cells[i], inputs[i] * candidates[i]));
    }
}

/* Adds `terms` to one sequence's gates and squashes them in place, and moves its cells and outputs a step on. */
PT_VECTORIZED static void cell_forward(float *gates, const float *terms, float *cells, float *restrict outputs,
                                       size_t units)
{
    open_gates(gates, gates + units, gates + 2 * units, gates + 3 * units, terms, cells, units);
    for (size_t i = 0; i < units; i++)
        outputs[i] = gates[3 * units + i] * pt_tanh(cells[i]);
}

/* Replaces the four gates with the gradients of their sums, and takes the cells' gradients a step back. */
PT_VECTORIZED static void cell_backward(float *restrict inputs, float *restrict forgets, float *restrict candidates,
                                        float *restrict outputs, const float *earlier_cells,
                                        const float *output_gradients, float *restrict cell_gradients, size_t units)
{
    for (size_t i = 0; i < units; i++) {
        float input = inputs[i], forget = forgets[i], candidate = candidates[i], output = outputs[i];
        float squashed = pt_tanh(forget * earlier_cells[i] + input * candidate);
        float gradient = cell_gradients[i] + output_gradients[i] * output * (1 - squashed * squashed);
        inputs[i] = pt_unless_faded(gradient * candidate * input * (1 - input));
        forgets[i] = pt_unless_faded(gradient * earlier_cells[i] * forget * (1 - forget));
        candidates[i] = pt_unless_faded(gradient * input * (1 - candidate * candidate));
        outputs[i] = pt_unless_faded(output_gradients[i] * squashed * output * (1 - output));
        cell_gradients[i] = pt_unless_faded(gradient * forget);
    }
}

/* Per packed row. */
typedef struct {
    float *gates, *earlier_cells, *earlier_outputs;
    float *outputs; /* NULL in the top layer */
} Activations;

typedef struct {
    uint32_t order[SHARD_SIZE]; /* the examples, longest first */
    size_t n_steps, n_rows;
    uint8_t *going;  /* per step, how many sequences */
    uint32_t *slots; /* per packed row, its token's */
    Activations layers[PT_MAX_LAYERS];
} Packed;

static Packed *pack(PtPass *pass)
{
    Packed *packed = pt_pass_take(pass, 1, sizeof *packed);
    *packed = (Packed){0};
    for (uint32_t e = 0; e < pass->count; e++) {
        size_t at = e, length = pass->examples[e].length;
        for (; at > 0 && pass->examples[packed->order[at - 1]].length < length; at--)
            packed->order[at] = packed->order[at - 1];
        packed->order[at] = e;
        packed->n_rows += length;
        packed->n_steps = MAX(packed->n_steps, length);
    }
    packed->going = pt_pass_take(pass, packed->n_steps, sizeof *packed->going);
    packed->slots = pt_pass_take(pass, packed->n_rows, sizeof *packed->slots);
    for (size_t time = 0, row = 0; time < packed->n_steps; time++) {
        uint8_t going = 0;
        for (; going < pass->count && pass->examples[packed->order[going]].length > time; going++)
            packed->slots[row++] = (uint32_t)pt_pass_slot(pass, pass->examples[packed->order[going]].ids[time]);
        packed->going[time] = going;
    }
    return packed;
}

static PtMatrix inputs_of(const PtPass *pass, const Packed *packed, size_t index)
{
    return index ? pt_matrix(packed->layers[index - 1].outputs, packed->n_rows, pass->network->shape.units)
                 : pass->rows;
}

/* Returns each sequence's last output. */
static float *layer_forward(PtPass *pass, Packed *packed, size_t index)
{
    const PtShape *shape = &pass->network->shape;
    size_t units = shape->units, n_gates = count_gates(shape), bytes = units * sizeof(float);
    float *weights = pass->network->weights + pass->network->encoder_start;
    Layer layer = layer_of(shape, index);
    const float *projected = pt_pass_project(pass, inputs_of(pass, packed, index), weights + layer.input, n_gates);
    float *recurrent = pt_pass_take(pass, n_gates, bytes);
    pt_floats_transpose(recurrent, weights + layer.recurrent, n_gates, units);
    float *cells = pt_pass_zeros(pass, pass->count * units), *outputs = pt_pass_zeros(pass, pass->count * units);

    Activations *kept = &packed->layers[index];
    kept->gates = pt_pass_take(pass, packed->n_rows, GATES * bytes);
    kept->earlier_cells = pt_pass_take(pass, packed->n_rows, bytes);
    kept->earlier_outputs = pt_pass_take(pass, packed->n_rows, bytes);
    kept->outputs = index + 1 < shape->depth ? pt_pass_take(pass, packed->n_rows, bytes) : NULL;
    for (size_t time = 0, row = 0; time < packed->n_steps; row += packed->going[time++]) {
        size_t going = packed->going[time];
        float *gates = kept->gates + row * n_gates;
        memcpy(kept->earlier_cells + row * units, cells, going * bytes);
        memcpy(kept->earlier_outputs + row * units, outputs, going * bytes);
        pt_floats_repeat(gates, weights + layer.biases, going, n_gates);
        pt_floats_add_product(gates, outputs, going, units, recurrent, n_gates);
        for (size_t i = 0; i < going; i++)
            cell_forward(gates + i * n_gates, projected + (index ? row + i : packed->slots[row + i]) * n_gates,
                         cells + i * units, outputs + i * units, units);
        if (kept->outputs)
            memcpy(kept->outputs + row * units, outputs, going * bytes);
    }
    return outputs;
}

static void *forward(PtPass *pass)
{
    size_t units = pass->network->shape.units;
    Packed *packed = pack(pass);
    const float *outputs = layer_forward(pass, packed, 0);
    for (size_t index = 1; index < pass->network->shape.depth; index++)
        outputs = layer_forward(pass, packed, index);
    for (size_t i = 0; i < pass->count; i++)
        memcpy(pass->features + packed->order[i] * units, outputs + i * units, units * sizeof *outputs);
    return packed;
}

/* Leaves the gates' gradients in their place. The top layer's outputs have gradients per example, at its end; a lower
 * layer's have them per packed row. */
static void through_time(PtPass *pass, const Packed *packed, size_t index, const float *from_above)
{
    const PtShape *shape = &pass->network->shape;
    size_t units = shape->units, n_gates = count_gates(shape);
    const float *recurrent = pass->network->weights + pass->network->encoder_start + layer_of(shape, index).recurrent;
    const Activations *kept = &packed->layers[index];
    float *of_cells = pt_pass_zeros(pass, pass->count * units), *of_outputs = pt_pass_zeros(pass, pass->count * units);
    for (size_t i = 0; !kept->outputs && i < pass->count; i++)
        memcpy(of_outputs + i * units, from_above + packed->order[i] * units, units * sizeof(float));
    for (size_t time = packed->n_steps, row = packed->n_rows; time-- > 0;) {
        size_t going = packed->going[time];
        row -= going;
        if (kept->outputs)
            pt_floats_add_rows(of_outputs, from_above + row * units, 1, going * units);
        for (size_t i = 0; i < going; i++) {
            float *gates = kept->gates + (row + i) * n_gates;
            cell_backward(gates, gates + units, gates + 2 * units, gates + 3 * units,
                          kept->earlier_cells + (row + i) * units, of_outputs + i * units, of_cells + i * units, units);
        }
        memset(of_outputs, 0, going * units * sizeof(float));
        pt_floats_add_product(of_outputs, kept->gates + row * n_gates, going, n_gates, recurrent, units);
    }
}

static PtMatrix sum_by_token(PtPass *pass, const Packed *packed, PtMatrix gates)
{
    size_t width = gates.n_columns;
    PtMatrix sums = pt_matrix(pt_pass_zeros(pass, pass->rows.n_rows * width), pass->rows.n_rows, width);
    for (size_t row = 0; row < packed->n_rows; row++)
        pt_floats_add_rows(sums.values + packed->slots[row] * width, gates.values + row * width, 1, width);
    return sums;
}

static void backward(PtPass *pass, void *kept, float *gradients)
{
    const PtShape *shape = &pass->network->shape;
    const Packed *packed = kept;
    float *weights = pass->network->weights + pass->network->encoder_start, *own = pt_pass_gradients(pass, weights);
    for (size_t index = shape->depth; index-- > 0;) {
        Layer layer = layer_of(shape, index);
        through_time(pass, packed, index, gradients);
        PtMatrix gates = pt_matrix(packed->layers[index].gates, packed->n_rows, count_gates(shape));
        PtMatrix earlier = pt_matrix(packed->layers[index].earlier_outputs, packed->n_rows, shape->units);
        pt_matrix_multiply(pt_transposed(gates), earlier, 1, own + layer.recurrent);
        if (index == 0)
            gates = sum_by_token(pass, packed, gates);
        pt_floats_add_rows(own + layer.biases, gates.values, gates.n_rows, gates.n_columns);
        pt_matrix_multiply(pt_transposed(gates), inputs_of(pass, packed, index), 1, own + layer.input);
        gradients =
            index ? pt_pass_take(pass, gates.n_rows * layer.n_in, sizeof(float)) : pt_pass_row_gradients(pass, 0);
        pt_matrix_multiply(gates, pt_matrix(weights + layer.input, gates.n_columns, layer.n_in), 0, gradients);
    }
}

static void round_weights(const PtShape *shape, float *weights)
{
    for (size_t index = 0; index < shape->depth; index++) {
        Layer layer = layer_of(shape, index);
        if (index > 0)
            pt_byte_matrix_round(weights + layer.input, shape->units, count_gates(shape));
        pt_byte_matrix_round(weights + layer.recurrent, shape->units, count_gates(shape));
    }
}

/* A stream's state: each layer's outputs and cells, from the top down; room for a step's gates, and for a block's
 * outputs and their terms in the next layer; then the matrices that take a layer's outputs, in the order of use. */
static size_t count_memory(const PtShape *shape)
{
    return (size_t)2 * shape->depth * shape->units;
}

static size_t matrix_start(const PtShape *shape, size_t index)
{
    size_t changing = count_memory(shape) + count_gates(shape) + PT_STREAM_BLOCK * (shape->units + count_gates(shape));
    return (changing + 15) / 16 * 16 + index * pt_byte_matrix_size(shape->units, count_gates(shape));
}

static size_t count_state(const PtShape *shape)
{
    return matrix_start(shape, 2 * shape->depth - 1);
}

static PtByteMatrix matrix_of(const PtShape *shape, float *state, size_t index)
{
    return pt_byte_matrix(state + matrix_start(shape, index), shape->units, count_gates(shape));
}

static void open_stream(const PtNetwork *network, float *state)
{
    const PtShape *shape = &network->shape;
    const float *weights = network->weights + network->encoder_start;
    for (size_t index = 0; index < shape->depth; index++) {
        Layer layer = layer_of(shape, index);
        if (index > 0)
            pt_byte_matrix_pack(matrix_of(shape, state, 2 * index - 1), weights + layer.input);
        pt_byte_matrix_pack(matrix_of(shape, state, 2 * index), weights + layer.recurrent);
    }
}

static void reset(const PtNetwork *network, float *state)
{
    memset(state, 0, count_memory(&network->shape) * sizeof *state);
}

/* One matrix at a time serves the whole block, so that most of it stays in the nearest cache. */
static void advance(const PtNetwork *network, float *state, const float *const *projected, size_t count)
{
    static const float zeros[GATES * PT_MAX_UNITS];
    const PtShape *shape = &network->shape;
    size_t units = shape->units, n_gates = count_gates(shape);
    float *gates = state + count_memory(shape), *below = gates + n_gates, *terms = below + PT_STREAM_BLOCK * units;
    for (size_t index = 0; index < shape->depth; index++) {
        const float *biases = network->weights + network->encoder_start + layer_of(shape, index).biases;
        float *outputs = state + (shape->depth - 1 - index) * 2 * units;
        for (size_t i = 0; index > 0 && i < count; i++)
            pt_byte_matrix_multiply(matrix_of(shape, state, 2 * index - 1), below + i * units, zeros,
                                    terms + i * n_gates, i % 2);
        PtByteMatrix recurrent = matrix_of(shape, state, 2 * index);
        for (size_t i = 0; i < count; i++) {
            pt_byte_matrix_multiply(recurrent, i ? below + (i - 1) * units : outputs, biases, gates, i % 2);
            cell_forward(gates, index ? terms + i * n_gates : projected[i], outputs + units, below + i * units, units);
        }
        memcpy(outputs, below + (count - 1) * units, units * sizeof *outputs);
    }
}

const PtSequenceEncoder pt_encoder_lstm = {
    .shard_size = SHARD_SIZE,
    .count_weights = count_weights,
    .count_features = count_features,
    .initialise = initialise,
    .forward = forward,
    .backward = backward,
    .count_projected = count_gates,
    .count_state = count_state,
    .count_memory = count_memory,
    .open = open_stream,
    .reset = reset,
    .advance = advance,
    .round = round_weights,
};
