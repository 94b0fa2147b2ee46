#include "changes/origins/ranker.h"

#include "base/embedded.h"
#include "learn/ensemble.h"
#include "learn/model_file.h"

#include <xxhash.h>

#define KIND "origins"
#define SECTION "trees-2"
#define PARAMS "trees=120 learning_rate=0.07 leaves=10 min_leaf=40 l2=10 feature_share=0.4 row_share=0.8"
#define LEAST_KEPT 0.15F

enum {
    MIN_FIXES = 50
};

struct PtOriginRanker {
    PtClassifier *trees;
    uint64_t digest;
    PtDataset *lessons;
    GByteArray *sizes; /* how many of the lessons belong to each fix */
};

PtOriginRanker *pt_origin_ranker_load(const char *const *paths, GError **error)
{
    g_autoptr(GBytes) built_in = pt_embedded_bytes("models/origins.model");
    g_autoptr(PtModelFile) file = pt_model_file_pick(KIND, paths, built_in, error);
    PtClassifier *trees = file ? pt_model_file_classifier(file, SECTION, PT_CANDIDATE_FEATURES, error) : NULL;
    if (!trees)
        return NULL;
    if (!pt_classifier_ensemble(trees)) {
        pt_classifier_free(trees);
        pt_error_set(error, PT_ERROR_INPUT, "the origins model holds no trees; make it with `portent retrain origins`");
        return NULL;
    }
    PtReader section = pt_model_file_section(file, SECTION);
    return g_memdup2(&(PtOriginRanker){trees, .digest = XXH3_64bits(section.at, pt_reader_left(&section))},
                     sizeof(PtOriginRanker));
}

PtOriginRanker *pt_origin_ranker_new_pupil(void)
{
    return g_memdup2(
        &(PtOriginRanker){.lessons = pt_dataset_new_dense(PT_CANDIDATE_FEATURES), .sizes = g_byte_array_new()},
        sizeof(PtOriginRanker));
}

void pt_origin_ranker_free(PtOriginRanker *ranker)
{
    if (!ranker)
        return;
    g_clear_pointer(&ranker->trees, pt_classifier_free);
    g_clear_pointer(&ranker->lessons, pt_dataset_free);
    g_clear_pointer(&ranker->sizes, g_byte_array_unref);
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
    if (count)
        g_byte_array_append(pupil->sizes, &(guint8){(guint8)count}, 1);
}

/* A fix's candidates compete with each other, and with "none of them", which scores 0. */
static void share_out(const float *scores, size_t count, float *chances)
{
    float best = 0;
    for (size_t i = 0; i < count; i++)
        best = fmaxf(best, scores[i]);
    float sum = expf(-best);
    for (size_t i = 0; i < count; i++)
        sum += chances[i] = expf(scores[i] - best);
    for (size_t i = 0; i < count; i++)
        chances[i] /= sum;
}

static void find_gradients(const float *scores, float *gradients, float *hessians, size_t count, void *data)
{
    const PtOriginRanker *pupil = data;
    const uint32_t *labels = pupil->lessons->labels;
    for (size_t first = 0, fix = 0; first < count; first += pupil->sizes->data[fix++]) {
        size_t end = first + pupil->sizes->data[fix];
        share_out(scores + first, end - first, gradients + first);
        uint32_t named = 0;
        for (size_t i = first; i < end; i++)
            named += labels[i];
        for (size_t i = first; i < end; i++) {
            hessians[i] = gradients[i] * (1 - gradients[i]) + 1e-6F;
            gradients[i] -= labels[i] ? 1 / (float)named : 0;
        }
    }
}

void pt_origin_ranker_choose(PtOriginRanker *ranker, PtCandidates *candidates, GArray *links, guint first_named)
{
    if (ranker->lessons) {
        learn(ranker, candidates, links, first_named);
        return;
    }
    PtCandidateRow rows[PT_MAX_CANDIDATES];
    float scores[PT_MAX_CANDIDATES] = {0}, chances[PT_MAX_CANDIDATES];
    size_t count = pt_candidates_describe(candidates, rows);
    for (size_t i = 0; i < count; i++)
        scores[i] = pt_ensemble_score(pt_classifier_ensemble(ranker->trees),
                                      pt_row_dense(rows[i].features, PT_CANDIDATE_FEATURES));
    share_out(scores, count, chances);
    guint first = links->len;
    for (size_t i = 0; i < count; i++) {
        PtLink link = {rows[i].commit, PT_LINK_LINES, fminf(chances[i], 0.99F)};
        guint place = first;
        while (place < links->len && g_array_index(links, PtLink, place).confidence >= link.confidence)
            place++;
        if (link.confidence >= LEAST_KEPT)
            g_array_insert_val(links, place, link);
    }
}

bool pt_origin_ranker_train(const PtOriginRanker *pupil, const char *path, uint64_t seed, size_t *fixes, GError **error)
{
    *fixes = pupil->sizes->len;
    if (*fixes < MIN_FIXES)
        return pt_fail(error, PT_ERROR_INPUT, "%zu commits name an origin in a \"Fixes:\" trailer; training needs %d",
                       *fixes, MIN_FIXES);
    PtFitOptions options = {
        .params = PARAMS, .seed = seed, .gradients = find_gradients, .gradients_data = (void *)pupil};
    g_autoptr(PtClassifier) trees = pt_classifier_fit(&pt_learner_boosting, pupil->lessons, &options, error);
    if (!trees)
        return false;
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    pt_classifier_save(trees, pt_model_file_add(file, SECTION));
    return pt_model_file_save(file, path, error);
}
