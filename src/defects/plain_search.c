#include "defects/plain_search.h"

#include <math.h>

typedef struct {
    uint32_t report;
    float weight;
} Posting;

struct PtPlainSearch {
    const PtDefectIndex *index;
    GHashTable *postings; /* a term's hash to its GArray of Posting */
    uint32_t count;
};

PtPlainSearch *pt_plain_search_new(const PtDefectIndex *index)
{
    PtPlainSearch search = {index, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref), 0};
    return g_memdup2(&search, sizeof search);
}

void pt_plain_search_free(PtPlainSearch *search)
{
    if (search)
        g_hash_table_unref(search->postings);
    g_free(search);
}

static float weigh(const PtPlainSearch *search, const PtTerm *term)
{
    return pt_term_plain_weight(term, pt_defect_index_rarity(search->index, term->hash));
}

void pt_plain_search_add(PtPlainSearch *search, const PtTerms *terms)
{
    float squares = 0;
    for (uint32_t i = 0; i < terms->count; i++)
        squares += weigh(search, &terms->items[i]) * weigh(search, &terms->items[i]);
    for (const PtTerm *term = terms->items; term < terms->items + terms->count; term++) {
        Posting posting = {search->count, weigh(search, term) / sqrtf(squares)};
        if (!(posting.weight > 0))
            continue;
        GArray *list = g_hash_table_lookup(search->postings, GUINT_TO_POINTER(term->hash));
        if (!list)
            g_hash_table_insert(search->postings, GUINT_TO_POINTER(term->hash),
                                list = g_array_new(FALSE, FALSE, sizeof posting));
        g_array_append_val(list, posting);
    }
    search->count++;
}

uint32_t pt_plain_search_find(const PtPlainSearch *search, const PtTerms *terms, uint32_t *best, uint32_t wanted)
{
    g_autofree float *scores = g_new0(float, search->count + 1);
    for (const PtTerm *term = terms->items; term < terms->items + terms->count; term++) {
        const GArray *list = g_hash_table_lookup(search->postings, GUINT_TO_POINTER(term->hash));
        float weight = weigh(search, term);
        for (guint i = 0; list && i < list->len; i++)
            scores[g_array_index(list, Posting, i).report] += weight * g_array_index(list, Posting, i).weight;
    }
    for (uint32_t found = 0; found < wanted; found++) {
        float highest = 0;
        for (uint32_t report = 0; report < search->count; report++) {
            if (scores[report] > highest) {
                highest = scores[report];
                best[found] = report;
            }
        }
        if (highest == 0)
            return found;
        scores[best[found]] = 0;
    }
    return wanted;
}
