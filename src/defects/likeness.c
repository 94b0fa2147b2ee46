#include "defects/likeness.h"

#include "learn/simd.h"

#include <string.h>

enum {
    SHOWN_WORDS = 6,
    SIEVE_BITS = 13,
};

#define SECONDS_A_DAY 86400.0

/* A term's weight in each cosine. */
typedef float Weights[PT_LIKE_COSINES + 1];

struct PtProbe {
    const PtDefectIndex *index;
    const PtDefect *defect;
    const PtTerms *terms;
    Weights *weights;
    Weights squares;
    bool sieve[1 << SIEVE_BITS]; /* by the top of a hash: whether one of the terms may have it */
};

/* By products alone, since no processor can guess a term's kind or place. */
PT_INLINE void weigh(const PtTerm *term, float rarity, bool is_probe, Weights weights)
{
    static const Weights strong[] = {
        [PT_TERM_WORD] = {[PT_LIKE_WORDS] = 1}, [PT_TERM_PAIR] = {[PT_LIKE_PAIRS] = 1}, [PT_TERM_GRAM] = {0}};
    static const Weights present[] = {[PT_TERM_WORD] = {[PT_LIKE_RAREST] = 1}, [PT_TERM_GRAM] = {[PT_LIKE_GRAMS] = 1}};
    static const Weights in_errors[] = {[true] = {[PT_LIKE_ERRORS] = 1}};
    /* A word's text and title meet the other side's title and text. */
    static const Weights across[][2] = {
        {[true] = {[PT_LIKE_TITLE_IN_TEXT] = 1}}, [true] = {[true] = {[PT_LIKE_TEXT_IN_TITLE] = 1}}};
    static const Weights titles[] = {[true] = {[PT_LIKE_TITLES] = 1}};
    bool word = term->kind == PT_TERM_WORD, title = word & (term->in_title > 0);
    float strength = pt_term_strength(term);
    for (int i = 0; i <= PT_LIKE_COSINES; i++)
        weights[i] = rarity * (strength * (strong[term->kind][i] + across[is_probe][word][i]) + present[term->kind][i] +
                               in_errors[term->in_errors > 0][i] + titles[title][i] + across[!is_probe][title][i]);
}

PtProbe *pt_probe_new(const PtDefectIndex *index, const PtDefect *defect, const PtTerms *terms)
{
    PtProbe *probe = g_new(PtProbe, 1);
    *probe = (PtProbe){index, defect, terms, g_new(Weights, terms->count), {0}, {0}};
    g_autofree float *rarities = pt_defect_index_rarities(index, terms);
    for (uint32_t i = 0; i < terms->count; i++) {
        probe->sieve[terms->items[i].hash >> (32 - SIEVE_BITS)] = true;
        weigh(&terms->items[i], rarities[i], true, probe->weights[i]);
        for (int cosine = 0; cosine < PT_LIKE_COSINES; cosine++)
            probe->squares[cosine] += probe->weights[i][cosine] * probe->weights[i][cosine];
    }
    return probe;
}

void pt_probe_free(PtProbe *probe)
{
    if (probe)
        g_free(probe->weights);
    g_free(probe);
}

/* Moves `*at` on through the probe's terms, and tells whether it then stands at `hash`. */
static bool seek(const PtProbe *probe, uint32_t hash, uint32_t *at)
{
    while (*at < probe->terms->count && probe->terms->items[*at].hash < hash)
        ++*at;
    return *at < probe->terms->count && probe->terms->items[*at].hash == hash;
}

PT_VECTORIZED static void sum_squares(const PtTerms *terms, const float *rarities, Weights squares)
{
    Weights sums = {0}, weights;
    for (uint32_t at = 0; at < terms->count; at++) {
        weigh(&terms->items[at], rarities[at], false, weights);
        for (int i = 0; i <= PT_LIKE_COSINES; i++)
            sums[i] += weights[i] * weights[i];
    }
    memcpy(squares, sums, sizeof sums);
}

static void compare_text(const PtProbe *probe, const PtTerms *terms, float *features)
{
    Weights products = {0}, squares, theirs;
    g_autofree float *rarities = pt_defect_index_rarities(probe->index, terms);
    sum_squares(terms, rarities, squares);
    g_autofree uint32_t *likely = g_new0(uint32_t, terms->count);
    uint32_t likely_count = 0;
    for (uint32_t i = 0; i < terms->count; i++) {
        likely[likely_count] = i;
        likely_count += probe->sieve[terms->items[i].hash >> (32 - SIEVE_BITS)];
    }
    float rarest = 0;
    for (uint32_t next = 0, at = 0; next < likely_count; next++) {
        const PtTerm *term = &terms->items[likely[next]];
        if (!seek(probe, term->hash, &at))
            continue;
        weigh(term, rarities[likely[next]], false, theirs);
        for (int i = 0; i <= PT_LIKE_COSINES; i++)
            products[i] += theirs[i] * probe->weights[at][i];
        rarest = MAX(rarest, theirs[PT_LIKE_RAREST]);
    }
    for (int i = 0; i < PT_LIKE_COSINES; i++)
        features[i] = products[i] > 0 ? products[i] / sqrtf(squares[i] * probe->squares[i]) : 0;
    features[PT_LIKE_RAREST] = rarest;
    features[PT_LIKE_SHARED] = products[PT_LIKE_RAREST];
    features[PT_LIKE_CANDIDATE_SIZE] = squares[PT_LIKE_RAREST];
}

void pt_probe_compare(const PtProbe *probe, const PtDefect *other, const PtTerms *terms, double now, float *features)
{
    compare_text(probe, terms, features);
    bool closed = other->resolution != PT_DEFECT_OPEN && pt_defect_known_at(other) < now;
    features[PT_LIKE_DAYS_APART] = (float)(fabs(probe->defect->created - other->created) / SECONDS_A_DAY);
    features[PT_LIKE_DAYS_SINCE_CLOSED] =
        closed ? (float)((probe->defect->created - pt_defect_known_at(other)) / SECONDS_A_DAY) : NAN;
    features[PT_LIKE_RESOLUTION] = closed ? (float)other->resolution : PT_DEFECT_OPEN;
    for (int field = 0; field < PT_DEFECT_FIELDS; field++) {
        features[PT_LIKE_FIRST_FIELD + field] =
            *probe->defect->fields[field] ? (float)pt_defects_share_field(probe->defect, other, field) : NAN;
    }
}

float pt_likeness_of_text(const float *features)
{
    static const float shares[PT_LIKE_COSINES] = {0.35F, 0.1F, 0.1F, 0.1F, 0.1F, 0.1F, 0.15F};
    float likeness = 0;
    for (int i = 0; i < PT_LIKE_COSINES; i++)
        likeness += shares[i] * features[i];
    return likeness;
}

float pt_likeness_prior(const float *features)
{
    return 3.5F * logf(pt_likeness_of_text(features) + 0.02F) - 0.5F * log1pf(features[PT_LIKE_DAYS_APART]) + 3;
}

GStrv pt_probe_shared_words(const PtProbe *probe, const PtTerms *terms)
{
    g_autofree float *weights = g_new0(float, probe->terms->count + 1);
    for (uint32_t i = 0, at = 0; i < terms->count; i++)
        if (seek(probe, terms->items[i].hash, &at))
            weights[at] = probe->weights[at][PT_LIKE_WORDS] * probe->weights[at][PT_LIKE_RAREST] *
                          pt_term_strength(&terms->items[i]);

    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (int shown = 0; shown < SHOWN_WORDS; shown++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < probe->terms->count; i++)
            best = weights[i] > weights[best] ? i : best;
        if (weights[best] <= 0)
            break;
        weights[best] = 0;
        g_autofree char *word = pt_term_text(&probe->terms->items[best], probe->defect);
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}
