#include "logs/study/content_model.h"

#include <string.h>

struct PtContentStream {
    const PtContentModel *model;
    PtSequenceStream *sequence;
    uint32_t waiting; /* lines since the last prediction */
    float probability;
    bool stale; /* a count has changed since then */
    float counts[PT_MAX_KNOWN_TOKENS + 1], values[PT_MAX_KNOWN_TOKENS + 1];
    uint32_t tokens[PT_LINE_MAX_BYTES];
};

void pt_content_model_free(PtContentModel *model)
{
    if (!model)
        return;
    pt_bpe_unref(model->tokenizer.bpe);
    pt_classifier_free(model->classifier);
    pt_sequence_model_free(model->network);
    g_free(model->columns);
    g_free(model);
}

void pt_content_model_save(const PtContentModel *model, GByteArray *out)
{
    pt_put_varint(out, model->tokenizer.kind);
    pt_put_u8(out, model->tokenizer.timestamps);
    pt_put_u8(out, model->each_row);
    pt_put_varint(out, model->every - 1);
    if (model->tokenizer.bpe)
        pt_bpe_save(model->tokenizer.bpe, out);
    uint32_t tokens[PT_MAX_KNOWN_TOKENS + 1] = {0};
    for (uint32_t token = 0; token < PT_TOKEN_LIMIT; token++)
        tokens[model->columns[token]] = token;
    pt_put_varint(out, model->known);
    for (uint32_t column = 1; column <= model->known; column++)
        pt_put_varint(out, tokens[column]);
    pt_put_u8(out, model->network != NULL);
    if (model->network)
        pt_sequence_model_save(model->network, out);
    else
        pt_classifier_save(model->classifier, out);
}

static bool read_model(PtContentModel *model, PtReader *in)
{
    model->tokenizer.kind = (PtTokenKind)pt_get_index(in, PT_TOKENS_COUNT);
    model->tokenizer.timestamps = pt_get_u8(in);
    model->each_row = pt_get_u8(in);
    model->every = (uint32_t)pt_get_index(in, PT_MAX_EVERY) + 1;
    if (model->tokenizer.kind == PT_TOKENS_BPE && !(model->tokenizer.bpe = pt_bpe_load(in)))
        return false;
    model->known = (uint32_t)pt_get_index(in, PT_MAX_KNOWN_TOKENS + 1);
    for (uint32_t column = 1; column <= model->known; column++)
        model->columns[pt_get_index(in, PT_TOKEN_LIMIT)] = (uint16_t)column;
    if (pt_get_u8(in))
        return (model->network = pt_sequence_model_load(in, NULL));
    model->classifier = pt_classifier_load(in, NULL);
    return model->classifier && model->classifier->n_features == model->known + 1 && model->classifier->n_classes == 2;
}

PtContentModel *pt_content_model_load(PtReader *in, GError **error)
{
    g_autoptr(PtContentModel) model = g_new0(PtContentModel, 1);
    model->columns = g_new0(uint16_t, PT_TOKEN_LIMIT);
    if (read_model(model, in) && !in->failed)
        return g_steal_pointer(&model);
    pt_error_set(error, PT_ERROR_CORRUPT, "the job's own model is damaged");
    return NULL;
}

PtContentStream *pt_content_stream_new(const PtContentModel *model)
{
    PtContentStream *stream = g_new0(PtContentStream, 1);
    stream->model = model;
    stream->sequence = model->network ? pt_sequence_stream_new(model->network) : NULL;
    stream->stale = true;
    return stream;
}

void pt_content_stream_free(PtContentStream *stream)
{
    if (stream)
        pt_sequence_stream_free(stream->sequence);
    g_free(stream);
}

static void forget_tokens(PtContentStream *stream)
{
    if (stream->sequence) {
        pt_sequence_stream_reset(stream->sequence);
    } else {
        memset(stream->counts, 0, sizeof stream->counts);
        memset(stream->values, 0, sizeof stream->values);
    }
    stream->stale = true;
}

void pt_content_stream_reset(PtContentStream *stream)
{
    forget_tokens(stream);
    stream->waiting = 0;
    stream->probability = 0;
}

void pt_content_stream_save(const PtContentStream *stream, GByteArray *out)
{
    pt_put_varint(out, stream->waiting);
    pt_put_f32(out, stream->probability);
    if (stream->sequence)
        pt_sequence_stream_save(stream->sequence, out);
    for (uint32_t column = 0; !stream->sequence && column <= stream->model->known; column++)
        pt_put_varint(out, (uint64_t)stream->counts[column]);
}

void pt_content_stream_load(PtContentStream *stream, PtReader *in)
{
    stream->waiting = (uint32_t)pt_get_index(in, stream->model->every);
    stream->probability = pt_get_f32(in);
    if (stream->sequence)
        pt_sequence_stream_load(stream->sequence, in);
    for (uint32_t column = 0; !stream->sequence && column <= stream->model->known; column++) {
        stream->counts[column] = (float)pt_get_index(in, UINT32_MAX);
        stream->values[column] = logf(1 + stream->counts[column]);
    }
}

static void take_tokens(PtContentStream *stream, const PtLine *line)
{
    uint32_t *tokens = stream->tokens;
    size_t count = pt_tokenize(&stream->model->tokenizer, line, tokens);
    for (size_t i = 0; i < count; i++)
        tokens[i] = stream->model->columns[tokens[i]];
    stream->stale |= count > 0;
    if (stream->sequence) {
        pt_sequence_stream_add(stream->sequence, tokens, count);
        return;
    }
    /* -1 marks a value as due, so that a token that the line repeats costs one logarithm. */
    for (size_t i = 0; i < count; i++) {
        stream->counts[tokens[i]]++;
        stream->values[tokens[i]] = -1;
    }
    for (size_t i = 0; i < count; i++)
        if (stream->values[tokens[i]] < 0)
            stream->values[tokens[i]] = logf(1 + stream->counts[tokens[i]]);
}

float pt_content_stream_add(PtContentStream *stream, const PtLine *line)
{
    const PtContentModel *model = stream->model;
    bool due = ++stream->waiting == model->every;
    if (due && model->each_row)
        forget_tokens(stream);
    if (due || !model->each_row)
        take_tokens(stream, line);
    if (due && stream->stale) {
        float now = stream->sequence
                        ? pt_sequence_stream_probability(stream->sequence)
                        : pt_classifier_probability(model->classifier, pt_row_dense(stream->values, model->known + 1));
        stream->probability = model->each_row ? fmaxf(stream->probability, now) : now;
        stream->stale = false;
    }
    stream->waiting *= !due;
    return stream->probability;
}
