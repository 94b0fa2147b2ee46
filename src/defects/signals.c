#include "defects/signals.h"

#include <string.h>
#include <xxhash.h>

enum {
    NEIGHBOURS = 12,
    TREND_PRIOR_REPORTS = 20,
};

#define FIX_PROBATION_SECONDS (30 * 86400.0)

const char *pt_question_name(PtQuestion question)
{
    static const char *const names[] = {"duplicate", "invalid", "bad_fix"};
    return names[question];
}

double pt_question_asked_at(PtQuestion question, const PtDefect *defect)
{
    return question == PT_ASK_BAD_FIX ? pt_defect_fixed_at(defect) : defect->created;
}

int pt_question_answer(PtQuestion question, const PtDefect *defect, double now)
{
    /* A bad fix waits out the probation too, or the newest fixes would all seem bad. */
    if (question == PT_ASK_BAD_FIX)
        return pt_defect_fixed_at(defect) + FIX_PROBATION_SECONDS < now ? defect->went_bad < now : -1;
    if (defect->resolution == PT_DEFECT_OPEN || pt_defect_known_at(defect) >= now)
        return -1;
    return defect->resolution == (question == PT_ASK_DUPLICATE ? PT_DEFECT_DUPLICATE : PT_DEFECT_INVALID);
}

bool pt_neighbourhood_find(const PtCatalog *catalog, const PtDefect *defect, const PtTerms *terms,
                           PtNeighbourhood *found, GError **error)
{
    PtCatalog plain = *catalog;
    plain.reranker = NULL;
    plain.as_filed = true;
    bool finds_itself = *defect->id && isinf(catalog->now); /* a stored report; in training it is not yet indexed */
    g_autoptr(GArray) ranked = pt_catalog_rank(&plain, defect, terms, NEIGHBOURS + finds_itself, error);
    *found = (PtNeighbourhood){.best_prior = -10};
    for (guint i = 0; ranked && i < ranked->len; i++) {
        const PtCandidate *candidate = &g_array_index(ranked, PtCandidate, i);
        if (candidate->entry.defect->created > defect->created)
            continue;
        found->best_prior = MAX(found->best_prior, candidate->score);
        found->best_likeness = MAX(found->best_likeness, pt_likeness_of_text(candidate->features));
        for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++)
            found->shares[question] +=
                (float)(pt_question_answer(question, candidate->entry.defect, defect->created) == 1) / NEIGHBOURS;
    }
    return ranked;
}

void pt_neighbourhood_add_trends(PtNeighbourhood *near, const PtDefect *defect, PtDefect *const *recent, size_t count)
{
    /* [level][question][answer]: all reports, those of its product, and those of its component too. */
    float counts[PT_TREND_FIELDS + 1][PT_QUESTION_COUNT][2] = {{{0}}};
    for (size_t i = 0; i < count; i++) {
        int levels = 0;
        while (levels < PT_TREND_FIELDS && pt_defects_share_field(recent[i], defect, levels))
            levels++;
        for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++) {
            int answer = pt_question_answer(question, recent[i], defect->created);
            for (int level = 0; answer >= 0 && level <= levels; level++)
                counts[level][question][answer]++;
        }
    }
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++) {
        float wider = (counts[0][question][1] + 1) / (counts[0][question][0] + counts[0][question][1] + 2);
        for (int field = 0; field < PT_TREND_FIELDS; field++) {
            const float *answers = counts[field + 1][question];
            float rate = (answers[1] + TREND_PRIOR_REPORTS * wider) / (answers[0] + answers[1] + TREND_PRIOR_REPORTS);
            near->trends[question][field] = logf(rate / wider);
            wider = rate;
        }
    }
}

static void add(PtSignals *signals, uint32_t hash, float value)
{
    uint32_t column = hash % (PT_SIGNAL_COLUMNS / 2);
    g_array_append_val(signals->columns, column);
    g_array_append_val(signals->values, value);
}

/* The name is also what tells the signal's column. */
static void add_named(PtSignals *signals, const char *name, float value)
{
    if (isnan(value) || value == 0)
        return;
    add(signals, (uint32_t)XXH3_64bits(name, strlen(name)), value);
    if (signals->names)
        g_ptr_array_add(signals->names, g_strdup(name));
}

/* Either side of `middle` has its own slope, and its own words. */
static void add_scale(PtSignals *signals, double value, double middle, const char *below, const char *above)
{
    add_named(signals, value < middle ? below : above, (float)fabs(value - middle));
}

static void add_words(PtSignals *signals, const PtCase *report)
{
    const PtTerm *first = report->terms->items, *end = first + report->terms->count;
    float squares = 0;
    for (const PtTerm *term = first; term < end; term++)
        squares += term->kind == PT_TERM_WORD ? pt_term_strength(term) * pt_term_strength(term) : 0;
    for (const PtTerm *term = first; term < end; term++) {
        if (term->kind != PT_TERM_WORD)
            continue;
        add(signals, term->hash, 2 * pt_term_strength(term) / sqrtf(squares));
        if (signals->names) {
            g_autofree char *word = pt_term_text(term, report->defect);
            g_ptr_array_add(signals->names, g_strdup_printf("the word \"%s\"", word));
        }
    }
}

static void add_tf_idf(PtSignals *signals, const PtTerms *terms)
{
    const PtTerm *end = terms->items + terms->count;
    float squares = 1e-9F;
    for (const PtTerm *term = terms->items; term < end; term++)
        squares += pt_term_plain_weight(term, term->rarity) * pt_term_plain_weight(term, term->rarity);
    for (const PtTerm *term = terms->items; term < end; term++) {
        if (term->kind != PT_TERM_WORD)
            continue;
        add(signals, term->hash, pt_term_plain_weight(term, term->rarity) / sqrtf(squares));
        g_array_index(signals->columns, uint32_t, signals->columns->len - 1) += PT_SIGNAL_COLUMNS / 2;
        signals->tf_idf++;
    }
}

static void add_fields(PtSignals *signals, const PtDefect *defect)
{
    for (int field = 0; field < PT_DEFECT_FIELDS; field++) {
        g_autofree char *value = g_utf8_casefold(defect->fields[field], -1);
        g_autofree char *name = g_strdup_printf("%s \"%s\"", pt_defect_field_name(field), value);
        add_named(signals, name, *value ? 0.7F : 0);
    }
}

PtSignals *pt_signals_new(PtQuestion question, const PtCase *report, bool named)
{
    const PtDefect *defect = report->defect;
    PtSignals *signals = g_new(PtSignals, 1);
    *signals = (PtSignals){g_array_new(FALSE, FALSE, sizeof(uint32_t)), g_array_new(FALSE, FALSE, sizeof(float)),
                           .names = named ? g_ptr_array_new_with_free_func(g_free) : NULL};
    add_words(signals, report);
    signals->words = signals->columns->len;
    add_fields(signals, defect);
    add_scale(signals, log1p(report->terms->count), 5, "a short text", "a long text");
    add_scale(signals, report->near.best_prior / 2, -1.5, "no similar recent report", "a similar recent report");
    add_scale(signals, 4 * report->near.best_likeness, 1.6, "unlike earlier reports", "much like an earlier report");
    add_named(signals, "similar reports were duplicates", 4 * report->near.shares[PT_ASK_DUPLICATE]);
    add_named(signals, "similar reports were invalid", 4 * report->near.shares[PT_ASK_INVALID]);
    add_named(signals, "similar reports' fixes went bad", 4 * report->near.shares[PT_ASK_BAD_FIX]);
    add_named(signals, "the product's recent record", 2 * report->near.trends[question][0]);
    add_named(signals, "the component's recent record", 2 * report->near.trends[question][1]);
    if (question == PT_ASK_BAD_FIX) {
        double days = (pt_defect_fixed_at(defect) - defect->created) / 86400;
        add_scale(signals, log1p(MAX(days, 0)), 2, "a quick fix", "a late fix");
        add_scale(signals, log1p(defect->comments_before_fix), 1.2, "few comments before the fix",
                  "many comments before the fix");
        add_scale(signals, log1p(defect->changes_before_fix), 1.2, "few edits before the fix",
                  "many edits before the fix");
    }
    if (question == PT_ASK_INVALID)
        add_tf_idf(signals, report->terms);
    return signals;
}

void pt_signals_free(PtSignals *signals)
{
    if (!signals)
        return;
    g_array_unref(signals->columns);
    g_array_unref(signals->values);
    g_clear_pointer(&signals->names, g_ptr_array_unref);
    g_free(signals);
}
