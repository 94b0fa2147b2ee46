/* Networks that give the probability of class 1 for a sequence of tokens.
 *
 *     PtFitOptions options = {.params = "epochs=5 layers=2", .seed = 1};
 *     g_autoptr(PtSequenceModel) model = pt_sequence_fit(&pt_sequence_lstm, vocabulary, train, later, &options, error);
 *     g_autoptr(PtSequenceStream) stream = pt_sequence_stream_new(model);
 *     pt_sequence_stream_add(stream, tokens_of_a_line, count);
 *     float p = pt_sequence_stream_probability(stream);
 *
 * Only fitting needs OpenBLAS. */
#pragma once

#include "learn/learner.h"

#define PT_MAX_VOCABULARY (1U << 18)

typedef struct {
    const uint32_t *tokens; /* lent, so the prefixes of a log can share one array */
    size_t length;          /* may be 0 */
    uint32_t label;         /* 0 or 1 */
    float weight;           /* finite and not negative */
} PtSequence;

typedef struct {
    const PtSequence *items;
    size_t count;
} PtSequences;

typedef struct {
    const char *name;
    const char *summary;
    const PtParamSpec *params;
    const struct PtSequenceEncoder *encoder;
} PtSequenceLearner;

/* Training reads the last `window` tokens of each sequence; a stream reads all that it is given. */
extern const PtSequenceLearner pt_sequence_cnn, pt_sequence_lstm;

typedef struct PtNetwork PtSequenceModel;

/* Tokens from `vocabulary` up count as one more token, and one that training never saw embeds as zeros. Training keeps
 * the epoch with the least loss on `validation`, or the last if that is empty. Of `options` it reads the settings,
 * seed, threads and progress. Without OpenBLAS the error is PT_ERROR_UNAVAILABLE and names the package. */
PtSequenceModel *pt_sequence_fit(const PtSequenceLearner *learner, uint32_t vocabulary, PtSequences train,
                                 PtSequences validation, const PtFitOptions *options, GError **error);
void pt_sequence_model_free(PtSequenceModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSequenceModel, pt_sequence_model_free)

void pt_sequence_model_save(const PtSequenceModel *model, GByteArray *out);
PtSequenceModel *pt_sequence_model_load(PtReader *in, GError **error);

/* One thread's reading of one sequence, in fixed memory and at a fixed cost per token. The model must outlive it. */
typedef struct PtSequenceStream PtSequenceStream;

PtSequenceStream *pt_sequence_stream_new(const PtSequenceModel *model);
void pt_sequence_stream_free(PtSequenceStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtSequenceStream, pt_sequence_stream_free)

/* Starts another sequence, far faster than a new stream would. */
void pt_sequence_stream_reset(PtSequenceStream *stream);

/* Carries a sequence over to another stream of the same model. */
void pt_sequence_stream_save(const PtSequenceStream *stream, GByteArray *out);
void pt_sequence_stream_load(PtSequenceStream *stream, PtReader *in);

/* How the tokens are divided among calls never changes the result. */
void pt_sequence_stream_add(PtSequenceStream *stream, const uint32_t *tokens, size_t count);

/* For all tokens added since the last reset. */
float pt_sequence_stream_probability(const PtSequenceStream *stream);
