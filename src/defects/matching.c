#include "defects/matching.h"

#include "base/compare.h"
#include "learn/ensemble.h"

enum {
    DECIDING_CANDIDATES = 10 /* the same however many are shown */
};

static int compare_scores(const void *a, const void *b)
{
    float first = ((const PtCandidate *)a)->score, second = ((const PtCandidate *)b)->score;
    return PT_COMPARE(second, first);
}

static void relate_to_others(PtCandidate *candidates, guint count)
{
    float best = -INFINITY, best_words = 1e-6F;
    for (guint i = 0; i < count; i++) {
        candidates[i].score = pt_likeness_prior(candidates[i].features);
        best = MAX(best, candidates[i].score);
        best_words = MAX(best_words, candidates[i].features[PT_LIKE_WORDS]);
    }
    for (PtCandidate *one = candidates; one < candidates + count; one++) {
        float group_best = one->score;
        for (guint i = 0; one->entry.duplicates && i < count; i++)
            if (candidates[i].entry.original == one->entry.original)
                group_best = MAX(group_best, candidates[i].score);
        one->features[PT_LIKE_DUPLICATES] = (float)one->entry.duplicates;
        one->features[PT_LIKE_BEHIND_BEST] = one->score - best;
        one->features[PT_LIKE_WORDS_OF_BEST] = one->features[PT_LIKE_WORDS] / best_words;
        one->features[PT_LIKE_GROUP_BEST] = group_best - best;
    }
}

GArray *pt_catalog_rank(const PtCatalog *catalog, const PtDefect *defect, const PtTerms *terms, uint32_t wanted,
                        GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (!pt_defect_index_search(catalog->index, terms, defect->created, catalog->as_filed, wanted, numbers, error) ||
        (catalog->prefetch && !catalog->prefetch(catalog->data, numbers, error)))
        return NULL;
    g_autoptr(PtProbe) probe = pt_probe_new(catalog->index, defect, terms);
    g_autoptr(GArray) ranked = g_array_sized_new(FALSE, FALSE, sizeof(PtCandidate), numbers->len);
    for (guint i = 0; i < numbers->len; i++) {
        PtCandidate candidate = {0};
        if (!catalog->look_up(catalog->data, g_array_index(numbers, uint32_t, i), &candidate.entry, error))
            return NULL;
        if (g_str_equal(candidate.entry.defect->id, defect->id) ||
            (!catalog->as_filed && g_str_equal(candidate.entry.original->id, defect->id)))
            continue;
        pt_probe_compare(probe, candidate.entry.defect, candidate.entry.terms, catalog->now, candidate.features);
        g_array_append_val(ranked, candidate);
    }

    PtCandidate *candidates = (PtCandidate *)ranked->data;
    relate_to_others(candidates, ranked->len);
    for (guint i = 0; catalog->reranker && i < ranked->len; i++)
        candidates[i].score += pt_ensemble_score(pt_classifier_ensemble(catalog->reranker),
                                                 pt_row_dense(candidates[i].features, PT_LIKE_COUNT));
    g_array_sort(ranked, compare_scores);
    return g_steal_pointer(&ranked);
}

void pt_candidates_keep_distinct(GArray *candidates, uint32_t limit)
{
    g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
    PtCandidate *all = (PtCandidate *)candidates->data;
    guint kept = 0;
    for (guint i = 0; i < candidates->len && kept < limit; i++)
        if (g_hash_table_add(originals, (gpointer)all[i].entry.original))
            all[kept++] = all[i];
    g_array_set_size(candidates, kept);
}

bool pt_candidates_hold_a_close_one(const GArray *candidates)
{
    for (guint i = 0; i < MIN(candidates->len, DECIDING_CANDIDATES); i++)
        if (pt_likeness_of_text(g_array_index(candidates, PtCandidate, i).features) >= PT_CLOSE_LIKENESS)
            return true;
    return false;
}

PtClassifier *pt_reranker_fit(const PtDataset *examples, unsigned threads, GError **error)
{
    int8_t monotone[PT_LIKE_COUNT] = {[PT_LIKE_BEHIND_BEST] = 1, [PT_LIKE_WORDS_OF_BEST] = 1, [PT_LIKE_GROUP_BEST] = 1};
    for (int field = 0; field < PT_DEFECT_FIELDS; field++)
        monotone[PT_LIKE_FIRST_FIELD + field] = 1;
    g_autofree float *priors = g_new(float, examples->n_rows);
    for (size_t row = 0; row < examples->n_rows; row++)
        priors[row] = pt_likeness_prior(pt_dataset_row(examples, row).values);
    /* The large penalty keeps a project with few duplicates near the prior. */
    PtFitOptions options = {.params = "trees=200 leaves=10 learning_rate=0.08 l2=30 feature_share=0.5 random_cuts=1",
                            .seed = 1,
                            .threads = threads,
                            .monotone = monotone,
                            .initial_margins = priors};
    return pt_classifier_fit(&pt_learner_boosting, examples, &options, error);
}
