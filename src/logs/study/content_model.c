#include "logs/study/content_model.h"

#include "learn/rising_row.h"

#include <string.h>
#include <xxhash.h>

#define KNOWN_ROWS 4096U

struct PtContentStream {
    const PtContentModel *model;
    PtSequenceStream *sequence;
    PtRisingRow *trees; /* for a tree model of whole prefixes */
    uint32_t waiting;   /* lines since the last prediction */
    float probability;
    bool stale; /* a count has changed since then */
    float counts[PT_MAX_KNOWN_TOKENS + 1], values[PT_MAX_KNOWN_TOKENS + 1];
    uint32_t tokens[PT_LINE_MAX_BYTES];
    struct {
        uint64_t hash; /* of its columns */
        float probability;
    } rows[KNOWN_ROWS]; /* logs repeat their lines, so an each-row model remembers its answers */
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
    const PtEnsemble *trees = model->classifier && !model->each_row ? pt_classifier_ensemble(model->classifier) : NULL;
    stream->trees = trees ? pt_rising_row_new(trees, stream->values, model->known + 1) : NULL;
    stream->stale = true;
    return stream;
}

void pt_content_stream_free(PtContentStream *stream)
{
    if (!stream)
        return;
    pt_sequence_stream_free(stream->sequence);
    pt_rising_row_free(stream->trees);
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
    if (stream->trees)
        pt_rising_row_restart(stream->trees);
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
    if (stream->model->each_row)
        return;
    if (stream->sequence)
        pt_sequence_stream_save(stream->sequence, out);
    for (uint32_t column = 0; !stream->sequence && column <= stream->model->known; column++)
        pt_put_varint(out, (uint64_t)stream->counts[column]);
}

void pt_content_stream_load(PtContentStream *stream, PtReader *in)
{
    stream->waiting = (uint32_t)pt_get_index(in, stream->model->every);
    stream->probability = pt_get_f32(in);
    if (stream->model->each_row)
        return;
    if (stream->sequence)
        pt_sequence_stream_load(stream->sequence, in);
    for (uint32_t column = 0; !stream->sequence && column <= stream->model->known; column++) {
        stream->counts[column] = (float)pt_get_index(in, UINT32_MAX);
        stream->values[column] = logf(1 + stream->counts[column]);
    }
    if (stream->trees)
        pt_rising_row_restart(stream->trees);
}

/* Leaves the line's columns in `stream->tokens`, and returns their number. */
static size_t cut_line(PtContentStream *stream, const PtLine *line)
{
    size_t count = pt_tokenize(&stream->model->tokenizer, line, stream->tokens);
    for (size_t i = 0; i < count; i++)
        stream->tokens[i] = stream->model->columns[stream->tokens[i]];
    return count;
}

static void take_tokens(PtContentStream *stream, size_t count)
{
    const uint32_t *tokens = stream->tokens;
    stream->stale |= count > 0;
    if (stream->sequence) {
        pt_sequence_stream_add(stream->sequence, tokens, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        stream->counts[tokens[i]]++;
    for (size_t i = 0; i < count; i++)
        stream->values[tokens[i]] = logf(1 + stream->counts[tokens[i]]);
    for (size_t i = 0; stream->trees && i < count; i++)
        pt_rising_row_rose(stream->trees, tokens[i]);
}

static float predict(PtContentStream *stream)
{
    stream->stale = false;
    if (stream->sequence)
        return pt_sequence_stream_probability(stream->sequence);
    if (stream->trees)
        return pt_rising_row_probability(stream->trees);
    return pt_classifier_probability(stream->model->classifier, pt_row_dense(stream->values, stream->model->known + 1));
}

static float predict_row(PtContentStream *stream, const PtLine *line)
{
    size_t count = cut_line(stream, line);
    uint64_t hash = XXH3_64bits(stream->tokens, count * sizeof *stream->tokens), slot = hash % KNOWN_ROWS;
    if (stream->rows[slot].hash != hash) {
        forget_tokens(stream);
        take_tokens(stream, count);
        stream->rows[slot].hash = hash;
        stream->rows[slot].probability = predict(stream);
    }
    return stream->rows[slot].probability;
}

float pt_content_stream_add(PtContentStream *stream, const PtLine *line)
{
    const PtContentModel *model = stream->model;
    if (!model->each_row)
        take_tokens(stream, cut_line(stream, line));
    if (++stream->waiting < model->every)
        return stream->probability;
    stream->waiting = 0;
    if (model->each_row)
        stream->probability = fmaxf(stream->probability, predict_row(stream, line));
    else if (stream->stale)
        stream->probability = predict(stream);
    return stream->probability;
}
