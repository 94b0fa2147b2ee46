/* Turns a log's line into numbers below PT_TOKEN_LIMIT. Characters, words and lines are hashed to get there. */
#pragma once

#include "logs/line/line.h"
#include "logs/study/bpe.h"

#define PT_TOKEN_LIMIT PT_MAX_RANKS

typedef enum {
    PT_TOKENS_WORD,
    PT_TOKENS_LINE,
    PT_TOKENS_BPE,
    PT_TOKENS_CHARACTER,
    PT_TOKENS_COUNT,
} PtTokenKind;

typedef struct {
    PtTokenKind kind;
    bool timestamps; /* kept */
    PtBpe *bpe;      /* for PT_TOKENS_BPE */
} PtTokenizer;

/* Writes at most PT_LINE_MAX_BYTES of the line, with or without its timestamps, and returns their number. */
size_t pt_tokenizer_text(const PtTokenizer *tokenizer, const PtLine *line, char *text);

/* Writes at most PT_LINE_MAX_BYTES tokens and returns their number. It reads the line's raw, text and signature. */
size_t pt_tokenize(const PtTokenizer *tokenizer, const PtLine *line, uint32_t *tokens);
