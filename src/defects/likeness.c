#include "defects/likeness.h"

#include <string.h>

enum {
    SHOWN_WORDS = 6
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
};

static void weigh(const PtTerm *term, float rarity, bool is_probe, Weights weights)
{
    float word = term->kind == PT_TERM_WORD ? rarity : 0;
    float text = word * pt_term_strength(term), title = term->in_title ? word : 0;
    weights[PT_LIKE_WORDS] = text;
    weights[PT_LIKE_TITLES] = title;
    weights[PT_LIKE_TITLE_IN_TEXT] = is_probe ? title : text;
    weights[PT_LIKE_TEXT_IN_TITLE] = is_probe ? text : title;
    weights[PT_LIKE_PAIRS] = term->kind == PT_TERM_PAIR ? rarity * pt_term_strength(term) : 0;
    weights[PT_LIKE_ERRORS] = term->in_errors ? rarity : 0;
    weights[PT_LIKE_GRAMS] = term->kind == PT_TERM_GRAM ? rarity : 0;
    weights[PT_LIKE_RAREST] = word;
}

PtProbe *pt_probe_new(const PtDefectIndex *index, const PtDefect *defect, const PtTerms *terms)
{
    PtProbe *probe = g_new(PtProbe, 1);
    *probe = (PtProbe){index, defect, terms, g_new(Weights, terms->count), {0}};
    for (uint32_t i = 0; i < terms->count; i++) {
        weigh(&terms->items[i], pt_defect_index_rarity(index, terms->items[i].hash), true, probe->weights[i]);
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

static void compare_text(const PtProbe *probe, const PtTerms *terms, float *features)
{
    Weights products = {0}, squares = {0}, theirs;
    float rarest = 0;
    uint32_t at = 0;
    for (const PtTerm *term = terms->items; term < terms->items + terms->count; term++) {
        weigh(term, pt_defect_index_rarity(probe->index, term->hash), false, theirs);
        for (int i = 0; i <= PT_LIKE_COSINES; i++)
            squares[i] += theirs[i] * theirs[i];
        if (!seek(probe, term->hash, &at))
            continue;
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
        const char *ours = probe->defect->fields[field];
        features[PT_LIKE_FIRST_FIELD + field] =
            *ours ? (float)(g_ascii_strcasecmp(ours, other->fields[field]) == 0) : NAN;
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
