/* A model of what one job's logs say, and the reading of one run with it. */
#pragma once

#include "logs/study/corpus.h"
#include "logs/study/recipe.h"

/* A model knows this many tokens at most. */
#define PT_MAX_KNOWN_TOKENS 1024U

typedef struct {
    PtTokenizer tokenizer;
    bool each_row; /* it classifies single lines and keeps the highest result */
    uint32_t every;
    uint32_t known;
    uint16_t *columns;        /* per token: 1 to `known`, or 0 for any other token */
    PtClassifier *classifier; /* over log(1 + count) per column, or NULL */
    PtSequenceModel *network; /* over the sequence of columns, or NULL */
} PtContentModel;

typedef struct {
    PtBpe *ranks; /* NULL to train them on the runs */
    uint64_t seed;
    unsigned threads;
} PtContentOptions;

/* `runs` must hold both outcomes. Sets `*memory` to the bytes of the tokens and examples that it held. */
PtContentModel *pt_content_model_fit(const PtRecipe *recipe, PtStudyRuns runs, const PtContentOptions *options,
                                     size_t *memory, GError **error);
void pt_content_model_free(PtContentModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtContentModel, pt_content_model_free)

void pt_content_model_save(const PtContentModel *model, GByteArray *out);
PtContentModel *pt_content_model_load(PtReader *in, GError **error);

/* Its memory, and its cost per line, do not grow with the log. The model must outlive it. */
typedef struct PtContentStream PtContentStream;

PtContentStream *pt_content_stream_new(const PtContentModel *model);
void pt_content_stream_free(PtContentStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtContentStream, pt_content_stream_free)

/* Starts another run. */
void pt_content_stream_reset(PtContentStream *stream);

/* Carries a run over to a new stream of the same model. Bad input fails the reader. */
void pt_content_stream_save(const PtContentStream *stream, GByteArray *out);
void pt_content_stream_load(PtContentStream *stream, PtReader *in);

/* Returns the latest probability that the run fails; 0 before the first prediction. */
float pt_content_stream_add(PtContentStream *stream, const PtLine *line);
