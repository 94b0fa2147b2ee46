/* Feature hashing (Weinberger et al., 2009), without signs. One pass hashes each token with FNV-1a as it is read;
 * an n-gram's hash chains its tokens' hashes, and a multiplication spreads it into the top `bits` bits. */
#include "learn/text_features.h"

#include <string.h>

enum {
    LOWER = 1,
    UPPER = 2,
    DIGIT = 4,
    JOINER = 8,
    NOT_HEX = 16,
    WORD = LOWER | UPPER | DIGIT | JOINER,
    MARK = 32,
};

enum {
    MAX_WORD_NGRAMS = 3,
    MAX_CHAR_NGRAMS = 8,
    MAX_BITS = 24,
    MIN_HASH_DIGITS = 7, /* an abbreviated commit */
    MAX_SPELLED = 48,    /* bytes of one word that give character n-grams */
};

#define FNV_START 0xcbf29ce484222325U
#define FNV_PRIME 0x100000001b3U
#define SPREAD 0x9e3779b97f4a7c15U
#define URL_TOKEN 0x75726c2d746f6b65U
#define HASH_TOKEN 0x6865782d746f6b65U
#define CHAR_SPACE 0x636861722d6e6772U

// clang-format off
static const uint8_t classes[256] = {
    ['!' ... '/'] = MARK, ['0' ... '9'] = DIGIT, [':' ... '@'] = MARK,
    ['A' ... 'F'] = UPPER, ['G' ... 'Z'] = UPPER | NOT_HEX, ['[' ... '^'] = MARK, ['_'] = JOINER | NOT_HEX, ['`'] = MARK,
    ['a' ... 'f'] = LOWER, ['g' ... 'z'] = LOWER | NOT_HEX, ['{' ... '~'] = MARK, [0x80 ... 0xff] = LOWER | NOT_HEX,
};
// clang-format on

typedef struct {
    PtTextFeatures spec;
    uint32_t *next, *end;
    uint64_t last, last_pair; /* hashes of the previous token and the previous two; 0 before there are any */
} Output;

static inline uint8_t folded(uint8_t byte)
{
    return classes[byte] & DIGIT ? '0' : byte | (uint8_t)((classes[byte] & UPPER) << 4);
}

static inline void emit(Output *out, uint64_t hash)
{
    hash += out->spec.salt;
    if (out->next < out->end)
        *out->next++ = (uint32_t)(((hash ^ (hash >> 29)) * SPREAD) >> 32 >> (32 - out->spec.bits));
}

static inline void emit_token(Output *out, uint64_t token)
{
    uint64_t pair = out->last ? out->last * SPREAD + token : 0;
    if (out->spec.word_ngrams >= 1)
        emit(out, token);
    if (out->spec.word_ngrams >= 2 && pair)
        emit(out, pair);
    if (out->spec.word_ngrams >= 3 && out->last_pair)
        emit(out, out->last_pair * SPREAD + token);
    out->last = token;
    out->last_pair = pair;
}

/* `at` is a digit. A number runs on through "1.5" and "1,000". */
static inline const uint8_t *skip_number(const uint8_t *at, const uint8_t *end)
{
    do {
        at++;
        if (end - at >= 2 && (*at == '.' || *at == ',') && classes[at[1]] & DIGIT)
            at++;
    } while (at < end && classes[*at] & DIGIT);
    return at;
}

typedef struct {
    const uint8_t *start, *end;
    uint64_t hash;
    unsigned classes, inner_classes; /* of all its bytes, and of all but the first */
} Word;

static inline Word read_word(const uint8_t *at, const uint8_t *end)
{
    Word word = {.start = at, .hash = FNV_START};
    for (unsigned class; at < end && (class = classes[*at]) & WORD;) {
        word.inner_classes |= at > word.start ? class : 0;
        word.classes |= class;
        word.hash = (word.hash ^ folded(*at)) * FNV_PRIME;
        at = class & DIGIT ? skip_number(at, end) : at + 1;
    }
    word.end = at;
    return word;
}

static inline bool is_hash(Word word)
{
    ptrdiff_t length = word.end - word.start;
    if (!(word.classes & DIGIT) || !(word.classes & (LOWER | UPPER)))
        return false;
    return (length >= MIN_HASH_DIGITS && !(word.classes & NOT_HEX)) ||
           (length > 2 && word.start[0] == '0' && word.start[1] == 'x');
}

static inline const uint8_t *skip_url(const uint8_t *at, const uint8_t *end)
{
    while (at < end && classes[*at] && *at != '"' && *at != '\'' && *at != '>' && *at != ')' && *at != ']')
        at++;
    return at;
}

/* A part starts at the "P" of "nullPointer" and at the "E" of "IOError". */
static inline bool starts_part(const uint8_t *at, const uint8_t *end)
{
    return classes[*at] & UPPER && (classes[at[-1]] & (LOWER | DIGIT) || (at + 1 < end && classes[at[1]] & LOWER));
}

static void emit_parts(Output *out, Word word)
{
    const uint8_t *start = word.start;
    for (const uint8_t *at = start; at <= word.end; at++) {
        bool joiner = at < word.end && *at == '_';
        if (at < word.end && !joiner && (at == start || !starts_part(at, word.end)))
            continue;
        if (at > start && at - start < word.end - word.start)
            emit(out, read_word(start, at).hash);
        start = at + joiner;
    }
}

static void emit_characters(Output *out, Word word)
{
    uint8_t spelled[MAX_SPELLED + 2] = {' '};
    size_t length = 1;
    for (const uint8_t *at = word.start; at < word.end && length <= MAX_SPELLED;) {
        spelled[length++] = folded(*at);
        at = classes[*at] & DIGIT ? skip_number(at, word.end) : at + 1;
    }
    spelled[length++] = ' ';
    for (size_t start = 0; start < length; start++) {
        uint64_t gram = 0;
        for (size_t size = 1; size <= out->spec.char_max && start + size <= length; size++) {
            gram = gram << 8 | spelled[start + size - 1];
            if (size >= out->spec.char_min)
                emit(out, (gram ^ CHAR_SPACE) * SPREAD);
        }
    }
}

size_t pt_text_features(const PtTextFeatures *spec, const char *text, size_t length, uint32_t *columns, size_t capacity)
{
    Output out = {.spec = *spec, .next = columns, .end = columns + capacity};
    const uint8_t *at = (const uint8_t *)text, *end = at + length;
    while (at < end && out.next < out.end) {
        if (!(classes[*at] & WORD)) {
            if (classes[*at] & MARK && spec->punctuation)
                emit_token(&out, (FNV_START ^ *at) * FNV_PRIME);
            at++;
            continue;
        }
        Word word = read_word(at, end);
        at = word.end;
        if (end - at >= 3 && memcmp(at, "://", 3) == 0) {
            emit_token(&out, URL_TOKEN);
            at = skip_url(at, end);
        } else if (is_hash(word)) {
            emit_token(&out, HASH_TOKEN);
        } else {
            emit_token(&out, word.hash);
            if (spec->word_parts && (word.classes & JOINER || (word.inner_classes & UPPER && word.classes & LOWER)))
                emit_parts(&out, word);
            if (spec->char_max)
                emit_characters(&out, word);
        }
    }
    return (size_t)(out.next - columns);
}

void pt_text_add_row(PtDataset *data, const uint32_t *columns, size_t count, uint32_t label, float weight)
{
    g_autofree float *values = g_new(float, count + 1);
    for (size_t i = 0; i < count; i++)
        values[i] = pt_text_feature_value(count);
    pt_dataset_add(data, (PtRow){values, columns, (uint32_t)count}, label, weight);
}

void pt_text_features_save(const PtTextFeatures *spec, GByteArray *out)
{
    pt_put_varint(out, spec->bits);
    pt_put_varint(out, spec->word_ngrams);
    pt_put_varint(out, spec->char_min);
    pt_put_varint(out, spec->char_max);
    pt_put_varint(out, spec->punctuation);
    pt_put_varint(out, spec->word_parts);
    pt_put_u32(out, spec->salt);
}

PtTextFeatures pt_text_features_load(PtReader *in)
{
    PtTextFeatures spec = {0};
    spec.bits = (uint8_t)pt_get_index(in, MAX_BITS + 1);
    spec.word_ngrams = (uint8_t)pt_get_index(in, MAX_WORD_NGRAMS + 1);
    spec.char_min = (uint8_t)pt_get_index(in, MAX_CHAR_NGRAMS + 1);
    spec.char_max = (uint8_t)pt_get_index(in, MAX_CHAR_NGRAMS + 1);
    spec.punctuation = pt_get_index(in, 2);
    spec.word_parts = pt_get_index(in, 2);
    spec.salt = pt_get_u32(in);
    return spec;
}
