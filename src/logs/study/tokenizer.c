#include "logs/study/tokenizer.h"

#include <string.h>
#include <xxhash.h>

static uint32_t token_of(const char *bytes, size_t length)
{
    return (uint32_t)(XXH3_64bits(bytes, length) % PT_TOKEN_LIMIT);
}

/* In `shape`, 0 stands for any digit. */
static bool has_shape(const char *text, size_t length, const char *shape)
{
    size_t i = 0;
    while (shape[i] && i < length && (shape[i] == '0' ? g_ascii_isdigit(text[i]) : text[i] == shape[i]))
        i++;
    return !shape[i];
}

/* The length of the date or time of day that starts the text, or 0. */
static size_t timestamp_length(const char *text, size_t length)
{
    if (has_shape(text, length, "0000-00-00") || has_shape(text, length, "0000/00/00"))
        return 10 + (length > 10 && text[10] == 'T');
    if (!has_shape(text, length, "00:00:00"))
        return 0;
    size_t end = 8;
    if (has_shape(text + end, length - end, ".0") || has_shape(text + end, length - end, ",0"))
        for (end++; end < length && g_ascii_isdigit(text[end]);)
            end++;
    return end + (end < length && text[end] == 'Z');
}

size_t pt_tokenizer_text(const PtTokenizer *tokenizer, const PtLine *line, char *text)
{
    if (tokenizer->timestamps) {
        size_t length = MIN(line->raw_length, PT_LINE_MAX_BYTES);
        memcpy(text, line->raw, length);
        return length;
    }
    const char *from = line->text;
    size_t length = 0, copied = 0, end = line->text_length;
    for (size_t at = 0; at + 8 <= end;) {
        bool may_start = from[at + 2] == ':' || from[at + 4] == '-' || from[at + 4] == '/';
        size_t stamp = may_start ? timestamp_length(from + at, end - at) : 0;
        if (stamp) {
            memcpy(text + length, from + copied, at - copied);
            length += at - copied;
            copied = at + stamp;
        }
        at += MAX(stamp, 1);
    }
    memcpy(text + length, from + copied, end - copied);
    return length + end - copied;
}

/* White space, and the marks that can be tokens of their own. */
static const bool may_end_word[256] = {
    [' '] = 1, ['\t'] = 1, ['\n'] = 1, ['\f'] = 1, ['\r'] = 1, [','] = 1, [':'] = 1, ['-'] = 1, ['.'] = 1,
    [';'] = 1, ['@'] = 1,  ['#'] = 1,  ['$'] = 1,  ['%'] = 1,  ['&'] = 1, ['?'] = 1, ['!'] = 1, ['('] = 1,
    [')'] = 1, ['['] = 1,  [']'] = 1,  ['{'] = 1,  ['}'] = 1,  ['<'] = 1, ['>'] = 1, ['"'] = 1,
};

/* The Treebank rules, for a byte that may end a word: the length of the token that it starts, or 0. */
static inline size_t mark_length(const char *text, size_t at, size_t length)
{
    char next = (char)(at + 1 < length ? text[at + 1] : '\0');
    switch (text[at]) {
    case ',':
    case ':':
        return !g_ascii_isdigit(next);
    case '-':
        return next == '-' ? 2 : 0;
    case '.':
        return has_shape(text + at, length - at, "...") ? 3 : at + 1 == length;
    default:
        return !g_ascii_isspace(text[at]);
    }
}

/* The length of the clitic that ends a word, as in "do|n't" and "it|'s", or 0. */
static size_t clitic_length(const char *word, size_t length)
{
    static const char *const clitics[] = {"n't", "'ll", "'re", "'ve", "'s", "'m", "'d", "'"};
    if (length < 2 || !memchr(word + length - MIN(length, 3), '\'', MIN(length, 3)))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(clitics); i++) {
        size_t size = strlen(clitics[i]);
        if (size < length && g_ascii_strncasecmp(word + length - size, clitics[i], size) == 0)
            return size;
    }
    return 0;
}

static size_t split_words(const char *text, size_t length, uint32_t *tokens)
{
    size_t count = 0;
    for (size_t at = 0; at < length;) {
        size_t start = at, mark = 0;
        while (at < length && (!may_end_word[(uint8_t)text[at]] ||
                               (!g_ascii_isspace(text[at]) && !(mark = mark_length(text, at, length)))))
            at++;
        size_t clitic = clitic_length(text + start, at - start);
        if (at > start)
            tokens[count++] = token_of(text + start, at - start - clitic);
        if (clitic)
            tokens[count++] = token_of(text + at - clitic, clitic);
        if (mark)
            tokens[count++] = token_of(text + at, mark);
        at += MAX(mark, 1);
    }
    return count;
}

static size_t split_characters(const char *text, size_t length, uint32_t *tokens)
{
    size_t count = 0;
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = MIN((size_t)g_utf8_skip[(uint8_t)text[at]], length - at);
        tokens[count++] = size == 1 ? (uint8_t)text[at] : token_of(text + at, size);
    }
    return count;
}

size_t pt_tokenize(const PtTokenizer *tokenizer, const PtLine *line, uint32_t *tokens)
{
    if (tokenizer->kind == PT_TOKENS_LINE) {
        *tokens = tokenizer->timestamps ? token_of(line->raw, MIN(line->raw_length, PT_LINE_MAX_BYTES))
                                        : (uint32_t)(line->signature % PT_TOKEN_LIMIT);
        return 1;
    }
    char text[PT_LINE_MAX_BYTES];
    size_t length = pt_tokenizer_text(tokenizer, line, text);
    if (tokenizer->kind == PT_TOKENS_BPE)
        return pt_bpe_encode(tokenizer->bpe, text, length, tokens);
    return tokenizer->kind == PT_TOKENS_WORD ? split_words(text, length, tokens)
                                             : split_characters(text, length, tokens);
}
