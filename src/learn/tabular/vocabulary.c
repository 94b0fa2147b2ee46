#include "learn/tabular/vocabulary.h"

#include "base/redact.h"
#include "learn/sort.h"

#include <string.h>

enum {
    HASH_BITS = 20,
    MAX_TERMS = 1 << 16,
    COUNTED_ROWS = 50000,
    NAMED_ROWS = 1000,
    SHORT_TEXT = 200, /* bytes; longer texts have words enough, and would have too many character n-grams */
    FEWEST_ROWS_TO_NAME = 3,
    LONGEST_NAME = 24,
};

static PtVocabulary *vocabulary_new(PtTextFeatures spec, uint32_t count)
{
    PtVocabulary *vocabulary = g_new(PtVocabulary, 1);
    *vocabulary = (PtVocabulary){spec, count, g_new0(uint32_t, 1U << spec.bits), g_new0(float, count + 1),
                                 g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_set_size(vocabulary->words, (int)count);
    return vocabulary;
}

void pt_vocabulary_free(PtVocabulary *vocabulary)
{
    if (!vocabulary)
        return;
    g_free(vocabulary->by_hash);
    g_free(vocabulary->rarities);
    g_ptr_array_unref(vocabulary->words);
    g_free(vocabulary);
}

static PtTextFeatures choose_spec(const PtColumn *column, PtRowList rows)
{
    size_t bytes = 0, texts = 0;
    for (size_t i = 0; i < rows.count; i++) {
        g_autofree char *copy = NULL;
        const char *text = pt_plain_prose(pt_column_text(column, rows.rows[i]), &copy);
        bytes += text ? strlen(text) : 0;
        texts += text != NULL;
    }
    bool spelled = bytes <= SHORT_TEXT * texts;
    return (PtTextFeatures){.bits = HASH_BITS,
                            .word_ngrams = 2,
                            .char_min = spelled ? 3 : 0,
                            .char_max = spelled ? 4 : 0,
                            .word_parts = true};
}

/* Returns, per hash, how many of the rows hold it. */
static uint32_t *count_rows(const PtTextFeatures *spec, const PtColumn *column, PtRowList rows)
{
    uint32_t *counts = g_new0(uint32_t, 1U << spec->bits), hashes[PT_MAX_TEXT_TERMS];
    g_autofree uint32_t *last_seen = g_new0(uint32_t, 1U << spec->bits);
    for (uint32_t i = 0; i < rows.count; i++) {
        g_autofree char *copy = NULL;
        const char *text = pt_plain_prose(pt_column_text(column, rows.rows[i]), &copy);
        size_t n_hashes = text ? pt_text_features(spec, text, strlen(text), hashes, PT_MAX_TEXT_TERMS) : 0;
        for (size_t h = 0; h < n_hashes; h++) {
            counts[hashes[h]] += last_seen[hashes[h]] != i + 1;
            last_seen[hashes[h]] = i + 1;
        }
    }
    return counts;
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

bool pt_vocabulary_next_word(const PtVocabulary *vocabulary, const char **text, size_t *length, uint32_t *term)
{
    while (**text && !is_word_byte(**text))
        ++*text;
    for (*length = 0; is_word_byte((*text)[*length]);)
        ++*length;
    uint32_t hash;
    *term = pt_text_features(&vocabulary->spec, *text, *length, &hash, 1) ? vocabulary->by_hash[hash] - 1 : PT_NO_TERM;
    return *length > 0;
}

/* Names are stored with the model, so they come from redacted text, and only from words that several rows share. */
static void name_terms(PtVocabulary *vocabulary, const PtColumn *column, PtRowList rows)
{
    size_t count = NAMED_ROWS, length;
    g_autofree uint32_t *sample = pt_rows_sample(rows, &count);
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    float rarest = (float)(log((double)(rows.count + 1) / (FEWEST_ROWS_TO_NAME + 0.5)) + 1);
    for (size_t i = 0; i < count; i++) {
        const char *raw = pt_column_text(column, sample[i]);
        g_autofree char *text = pt_redact(redactor, raw ? raw : "", -1);
        g_autofree char *copy = NULL;
        uint32_t term;
        for (const char *at = pt_plain_prose(text, &copy); pt_vocabulary_next_word(vocabulary, &at, &length, &term);
             at += length)
            if (term != PT_NO_TERM && !vocabulary->words->pdata[term] && length <= LONGEST_NAME &&
                vocabulary->rarities[term] <= rarest)
                vocabulary->words->pdata[term] = g_ascii_strdown(at, (gssize)length);
    }
}

PtVocabulary *pt_vocabulary_fit(const PtColumn *column, PtRowList rows)
{
    size_t n_counted = COUNTED_ROWS;
    g_autofree uint32_t *sample = pt_rows_sample(rows, &n_counted);
    PtRowList counted = {sample, n_counted};
    PtTextFeatures spec = choose_spec(column, counted);
    g_autofree uint32_t *counts = count_rows(&spec, column, counted);
    g_autofree PtKeyed *common = g_new(PtKeyed, 1U << HASH_BITS);
    uint32_t n_common = 0;
    for (uint32_t hash = 0; hash < 1U << HASH_BITS; hash++)
        if (counts[hash] >= 2)
            common[n_common++] = (PtKeyed){~counts[hash], hash};
    pt_sort_keyed(common, n_common);

    PtVocabulary *vocabulary = vocabulary_new(spec, MIN(n_common, MAX_TERMS));
    for (uint32_t term = 0; term < vocabulary->count; term++) {
        vocabulary->by_hash[common[term].payload] = term + 1;
        vocabulary->rarities[term] = (float)(log((double)(n_counted + 1) / (~common[term].key + 1)) + 1);
    }
    name_terms(vocabulary, column, counted);
    return vocabulary;
}

uint32_t pt_vocabulary_encode(const PtVocabulary *vocabulary, const char *text, uint32_t first, uint32_t *columns,
                              float *values)
{
    g_autofree char *copy = NULL;
    text = pt_plain_prose(text, &copy);
    size_t n_hashes = pt_text_features(&vocabulary->spec, text, strlen(text), columns, PT_MAX_TEXT_TERMS), n_known = 0;
    PtKeyed terms[PT_MAX_TEXT_TERMS];
    for (size_t h = 0; h < n_hashes; h++) {
        terms[n_known] = (PtKeyed){vocabulary->by_hash[columns[h]] - 1, 0};
        n_known += terms[n_known].key != PT_NO_TERM;
    }
    pt_sort_keyed(terms, n_known);
    uint32_t count = 0;
    float squares = 0;
    for (size_t start = 0, end = 0; start < n_known; start = end) {
        while (end < n_known && terms[end].key == terms[start].key)
            end++;
        columns[count] = first + terms[start].key;
        values[count] = sqrtf((float)(end - start)) * vocabulary->rarities[terms[start].key];
        squares += values[count] * values[count];
        count++;
    }
    for (uint32_t i = 0; i < count; i++)
        values[i] = fminf(values[i] / sqrtf(squares), 1);
    return count;
}

void pt_vocabulary_save(const PtVocabulary *vocabulary, GByteArray *out)
{
    pt_text_features_save(&vocabulary->spec, out);
    pt_put_varint(out, vocabulary->count);
    g_autofree uint32_t *hashes = g_new0(uint32_t, vocabulary->count + 1);
    for (uint32_t hash = 0; hash < 1U << vocabulary->spec.bits; hash++)
        hashes[vocabulary->by_hash[hash]] = hash;
    for (uint32_t term = 0; term < vocabulary->count; term++) {
        pt_put_varint(out, hashes[term + 1]);
        pt_put_f32(out, vocabulary->rarities[term]);
        pt_put_string(out, vocabulary->words->pdata[term] ? vocabulary->words->pdata[term] : "");
    }
}

PtVocabulary *pt_vocabulary_load(PtReader *in)
{
    PtTextFeatures spec = pt_text_features_load(in);
    PtVocabulary *vocabulary = vocabulary_new(spec, (uint32_t)pt_get_index(in, MAX_TERMS + 1));
    for (uint32_t term = 0; term < vocabulary->count && !in->failed; term++) {
        vocabulary->by_hash[pt_get_index(in, 1U << spec.bits)] = term + 1;
        vocabulary->rarities[term] = pt_get_f32(in);
        g_autofree char *word = pt_get_string(in);
        vocabulary->words->pdata[term] = *word ? g_steal_pointer(&word) : NULL;
    }
    return vocabulary;
}
