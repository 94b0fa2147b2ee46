#include "changes/origins/ranker.h"

#include "base/embedded.h"
#include "learn/model_file.h"

#include <xxhash.h>

#define KIND "origins"
#define SECTION "trees-1"
#define PARAMS "trees=120 learning_rate=0.07 leaves=10 min_leaf=40 l2=10 feature_share=0.4 row_share=0.8"
#define LEAST_KEPT 0.15F

enum {
    MIN_FIXES = 50
};

struct PtOriginRanker {
    PtClassifier *trees;
    uint64_t digest;
    PtDataset *lessons;
    size_t fixes;
};

PtOriginRanker *pt_origin_ranker_load(const char *const *paths, GError **error)
{
    g_autoptr(GBytes) built_in = pt_embedded_bytes("models/origins.model");
    g_autoptr(PtModelFile) file = pt_model_file_pick(KIND, paths, built_in, error);
    PtClassifier *trees = file ? pt_model_file_classifier(file, SECTION, PT_CANDIDATE_FEATURES, error) : NULL;
    if (!trees)
        return NULL;
    PtReader section = pt_model_file_section(file, SECTION);
    return g_memdup2(&(PtOriginRanker){trees, .digest = XXH3_64bits(section.at, pt_reader_left(&section))},
                     sizeof(PtOriginRanker));
}

PtOriginRanker *pt_origin_ranker_new_pupil(void)
{
    return g_memdup2(&(PtOriginRanker){.lessons = pt_dataset_new_dense(PT_CANDIDATE_FEATURES)}, sizeof(PtOriginRanker));
}

void pt_origin_ranker_free(PtOriginRanker *ranker)
{
    if (!ranker)
        return;
    g_clear_pointer(&ranker->trees, pt_classifier_free);
    g_clear_pointer(&ranker->lessons, pt_dataset_free);
    g_free(ranker);
}

uint64_t pt_origin_ranker_digest(const PtOriginRanker *ranker)
{
    return ranker->digest;
}

static void learn(PtOriginRanker *pupil, PtCandidates *candidates, const GArray *links, guint first)
{
    if (first == links->len || g_array_index(links, PtLink, first).kind != PT_LINK_TRAILER)
        return;
    PtCandidateRow rows[PT_MAX_CANDIDATES];
    size_t count = pt_candidates_describe(candidates, rows);
    for (size_t i = 0; i < count; i++) {
        bool named = false;
        for (guint link = first; link < links->len; link++)
            named |= g_array_index(links, PtLink, link).origin == rows[i].commit;
        pt_dataset_add(pupil->lessons, pt_row_dense(rows[i].features, PT_CANDIDATE_FEATURES), named, 1);
    }
    pupil->fixes += count > 0;
}

void pt_origin_ranker_choose(PtOriginRanker *ranker, PtCandidates *candidates, GArray *links, guint first_named)
{
    if (ranker->lessons) {
        learn(ranker, candidates, links, first_named);
        return;
    }
    PtCandidateRow rows[PT_MAX_CANDIDATES];
    float chances[PT_MAX_CANDIDATES], sum = 0;
    size_t count = pt_candidates_describe(candidates, rows);
    for (size_t i = 0; i < count; i++)
        sum += chances[i] =
            pt_classifier_probability(ranker->trees, pt_row_dense(rows[i].features, PT_CANDIDATE_FEATURES));
    guint first = links->len;
    for (size_t i = 0; i < count; i++) {
        /* Each was scored alone, but most fixes have one origin: pull the sum toward 1. */
        PtLink link = {rows[i].commit, PT_LINK_LINES, fminf(chances[i] / sqrtf(sum), 0.99F)};
        guint place = first;
        while (place < links->len && g_array_index(links, PtLink, place).confidence >= link.confidence)
            place++;
        if (link.confidence >= LEAST_KEPT)
            g_array_insert_val(links, place, link);
    }
}

bool pt_origin_ranker_train(const PtOriginRanker *pupil, const char *path, uint64_t seed, size_t *fixes, GError **error)
{
    *fixes = pupil->fixes;
    if (pupil->fixes < MIN_FIXES)
        return pt_fail(error, PT_ERROR_INPUT, "%zu commits name an origin in a \"Fixes:\" trailer; training needs %d",
                       pupil->fixes, MIN_FIXES);
    g_autoptr(PtClassifier) trees =
        pt_classifier_fit(&pt_learner_boosting, pupil->lessons, &(PtFitOptions){.params = PARAMS, .seed = seed}, error);
    if (!trees)
        return false;
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    pt_classifier_save(trees, pt_model_file_add(file, SECTION));
    return pt_model_file_save(file, path, error);
}
