#include "learn/networks/sequence.h"

#include "learn/networks/panels.h"
#include "learn/networks/trainer.h"

/* Training may project every token at once; this many numbers are 1 GB. */
#define MOST_PROJECTED (1U << 28)

/* A byte matrix with more inputs could overflow its sums. */
#define LARGEST_SIZE 512

/* A stored model names its learner by the place in this list. */
static const PtSequenceLearner *const learners[] = {&pt_sequence_cnn, &pt_sequence_lstm};

static bool add_examples(GArray *examples, PtSequences sequences, size_t window, GError **error)
{
    if (sequences.count > PT_MAX_ROWS)
        return pt_fail(error, PT_ERROR_LIMIT, "there are %zu sequences to learn from; the limit is %u", sequences.count,
                       PT_MAX_ROWS);
    for (size_t i = 0; i < sequences.count; i++) {
        const PtSequence *sequence = &sequences.items[i];
        g_assert(sequence->label < 2 && sequence->weight >= 0 && isfinite(sequence->weight));
        PtExample example = {sequence->tokens, NULL, MIN(sequence->length, window), sequence->label, sequence->weight};
        if (sequence->length > window)
            example.ids += sequence->length - window;
        if (example.weight > 0)
            g_array_append_val(examples, example);
    }
    return true;
}

static uint32_t size_of(const PtParams *params, const char *name)
{
    return (uint32_t)pt_params_get(params, name);
}

static PtShape shape_of(const PtSequenceLearner *learner, uint32_t vocabulary, const PtParams *params)
{
    PtShape shape = {vocabulary + 1, size_of(params, "embedding"), .narrowest = 1, .n_outputs = 1};
    if (learner == &pt_sequence_cnn) {
        shape.units = size_of(params, "filters");
        shape.depth = size_of(params, "widths");
        shape.narrowest = size_of(params, "narrowest");
        shape.n_hidden = size_of(params, "layers") - 1;
    } else {
        shape.units = size_of(params, "units");
        shape.depth = size_of(params, "layers");
    }
    return shape;
}

static bool check_sizes(const PtSequenceLearner *learner, uint32_t vocabulary, const PtShape *shape, GError **error)
{
    size_t limit = MIN(PT_MAX_VOCABULARY, MOST_PROJECTED / learner->encoder->count_projected(shape));
    return vocabulary <= limit ||
           pt_fail(error, PT_ERROR_LIMIT, "the vocabulary has %u tokens; the limit for this %s is %zu", vocabulary,
                   learner->name, limit);
}

PtSequenceModel *pt_sequence_fit(const PtSequenceLearner *learner, uint32_t vocabulary, PtSequences train,
                                 PtSequences validation, const PtFitOptions *options, GError **error)
{
    PtParams params = pt_params_defaults(learner->params);
    if (!pt_params_parse(&params, options->params, error))
        return NULL;
    PtShape shape = shape_of(learner, vocabulary, &params);
    g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(PtExample));
    g_autoptr(GArray) held_out = g_array_new(FALSE, FALSE, sizeof(PtExample));
    size_t window = size_of(&params, "window");
    if (!check_sizes(learner, vocabulary, &shape, error) || !add_examples(examples, train, window, error) ||
        !add_examples(held_out, validation, window, error))
        return NULL;
    if (examples->len == 0) {
        pt_error_set(error, PT_ERROR_INPUT, "there are no sequences to learn from");
        return NULL;
    }
    PtNetwork *network = pt_network_train(learner->encoder, shape, examples, held_out, &params, options, error);
    if (!network)
        return NULL;
    pt_panels_round(network->weights + network->encoder_start, network->head_start - network->encoder_start);
    if (learner->encoder->round)
        learner->encoder->round(&shape, network->weights + network->encoder_start);
    pt_fit_report(options, 1);
    return network;
}

void pt_sequence_model_free(PtSequenceModel *model)
{
    pt_network_free(model);
}

void pt_sequence_model_save(const PtSequenceModel *model, GByteArray *out)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(learners); kind++)
        if (learners[kind]->encoder == model->encoder)
            pt_put_varint(out, kind);
    pt_network_save(model, out);
}

PtSequenceModel *pt_sequence_model_load(PtReader *in, GError **error)
{
    g_autoptr(PtNetwork) network = pt_network_load(learners[pt_get_index(in, G_N_ELEMENTS(learners))]->encoder, in);
    if (network && network->shape.n_outputs == 1 && network->shape.units <= LARGEST_SIZE)
        return g_steal_pointer(&network);
    pt_error_set(error, PT_ERROR_CORRUPT, "the network is damaged; train it again");
    return NULL;
}

#define SIZE(name, help, fallback)                                                                                     \
    name, help, fallback, 1, LARGEST_SIZE, (fallback) / 2.0, 2 * (fallback), true, true, .costly = true
#define EMBEDDING SIZE("embedding", "numbers per token", 32)
#define WINDOW(fallback, largest)                                                                                      \
    "window", "training reads this many of a sequence's last tokens", fallback, 1, largest, .integer = true

static const PtParamSpec cnn_params[] = {
    {EMBEDDING},
    {SIZE("filters", "filters of each width", 64)},
    {"narrowest", "tokens that the narrowest filters span", 3, 1, PT_MAX_LAYERS, 1, 3, .integer = true},
    {"widths", "filter widths, each one token more than the last", 3, 1, PT_MAX_LAYERS, .integer = true},
    {"layers", "dense layers after pooling, the output included", 1, 1, PT_MAX_LAYERS, 1, 2, .integer = true},
    {WINDOW(16384, 1e8)},
    {PT_EPOCHS(20)},
    {PT_PATIENCE(4)},
    {PT_BATCH(32)},
    {PT_LEARNING_RATE(0.004)},
    {PT_DROPOUT(0.5)},
    {0},
};

static const PtParamSpec lstm_params[] = {
    {EMBEDDING},
    {SIZE("units", "cells per layer", 64)},
    {"layers", "stacked LSTM layers", 1, 1, 4, 1, 2, .integer = true, .costly = true},
    {WINDOW(512, 4096)},
    {PT_EPOCHS(20)},
    {PT_PATIENCE(4)},
    {PT_BATCH(32)},
    {PT_LEARNING_RATE(0.008)},
    {PT_DROPOUT(0.2)},
    {0},
};

const PtSequenceLearner pt_sequence_cnn = {"cnn", "one-dimensional convolutional network", cnn_params, &pt_encoder_cnn};
const PtSequenceLearner pt_sequence_lstm = {"lstm", "long short-term memory network", lstm_params, &pt_encoder_lstm};
