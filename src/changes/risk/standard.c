#include "changes/risk/standard.h"

#include "changes/origins/ranker.h"
#include "learn/sort.h"

#include <xxhash.h>

enum {
    SLOTS = 4, /* checkpoints kept, so that branches of different ages do not evict each other */
    PUSH_SAMPLES = 200,
};

void pt_risk_standard_free(PtRiskStandard *standard)
{
    if (!standard)
        return;
    pt_own_model_free(standard->own);
    g_free(standard);
}

void pt_risk_pushes(const PtRiskModel *model, const PtOwnModel *own, const float *values, const PtChangeTerms *terms,
                    float *pushes)
{
    float general[PT_RISK_FEATURE_COUNT];
    float local[PT_RISK_FEATURE_COUNT] = {0};
    pt_risk_model_pushes(model, values, general);
    if (own->trees)
        pt_classifier_contributions(own->trees, pt_row_dense(values, PT_RISK_FEATURE_COUNT), 1, local);
    memset(pushes, 0, PT_ABOUT_COUNT * sizeof *pushes);
    for (unsigned i = 0; i < PT_RISK_FEATURE_COUNT; i++)
        pushes[pt_risk_feature_matters[i]] += own->slope * (general[i] + own->trees_trust * local[i]);
    for (unsigned group = 0; own->terms && group < PT_TERMS_GROUP_COUNT; group++)
        pushes[group == PT_TERMS_PATHS ? PT_ABOUT_FILES : PT_ABOUT_PURPOSE] +=
            own->slope * own->terms_trust * pt_terms_group_margin(own->terms, terms, group);
}

static PtRiskStandard *derive(const PtPast *past, PtChangeStream *stream, uint32_t checkpoint,
                              const PtRiskOptions *options)
{
    PtRiskStandard *standard = g_new0(PtRiskStandard, 1);
    uint32_t count = standard->n_recent = MIN(checkpoint, PT_RECENT_COMMITS);
    uint32_t recent = checkpoint - count;
    pt_history_stream_describe(stream, past, options->model,
                               MIN(recent, pt_own_first_needed(stream, checkpoint, options->recipe.wait)), checkpoint,
                               options->recipe.threads);
    standard->own = pt_own_model_fit(stream, checkpoint, &options->recipe);
    PtKeyed sizes[PT_RECENT_COMMITS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const PtStreamChange *change = &stream->changes[recent + i];
        standard->recent_risks[i] = pt_own_probability(standard->own, pt_stream_row(stream, recent + i),
                                                       pt_stream_terms(stream, recent + i), change->prior);
        sizes[i].key = pt_float_key(change->added);
    }
    pt_sort_keyed(sizes, count);
    standard->usual_added = count ? pt_key_float(sizes[count / 2].key) : NAN;
    uint32_t samples = MIN(count, PUSH_SAMPLES);
    for (uint32_t i = 0; i < samples; i++) {
        float pushes[PT_ABOUT_COUNT];
        uint32_t position = recent + i * count / samples;
        pt_risk_pushes(options->model, standard->own, pt_stream_row(stream, position).values,
                       pt_stream_terms(stream, position), pushes);
        for (unsigned matter = 0; matter < PT_ABOUT_COUNT; matter++)
            standard->usual_pushes[matter] += pushes[matter] / (float)samples;
    }
    return standard;
}

/* Covers all that a standard is derived from: a commit's name stands for its history, and the rest for how that was
 * read. */
static uint64_t key_of(const PtMineOptions *mining, const PtPast *past, const PtChangeStream *stream,
                       uint32_t checkpoint, const PtRiskOptions *options)
{
    const PtRiskRecipe *recipe = &options->recipe;
    g_autoptr(GByteArray) facts = g_byte_array_new();
    pt_put_string(facts, PT_VERSION);
    pt_put_block(facts, &past->mined->commits[stream->changes[checkpoint - 1].source].id, sizeof(PtOid));
    pt_put_u64(facts, pt_fix_model_digest(mining->fixes));
    pt_put_u64(facts, pt_risk_model_digest(options->model));
    pt_put_f64(facts, options->fix_threshold);
    pt_put_u8(facts, (uint8_t)recipe->learner);
    pt_put_string(facts, recipe->resampler ? recipe->resampler->name : "");
    pt_put_f64(facts, recipe->wait);
    pt_put_u64(facts, recipe->seed);
    pt_put_u64(facts, pt_origin_ranker_digest(mining->ranker));
    pt_put_u64(facts, pt_mined_attributes_digest(past->mined));
    for (uint32_t i = 0; i < checkpoint; i++) {
        const PtCommit *commit = &past->mined->commits[stream->changes[i].source];
        pt_put_u32(facts, pt_mined_author(past->mined, commit));
        pt_put_u8(facts, (commit->flags & PT_COMMIT_IGNORED) != 0);
        pt_put_u8(facts, stream->changes[i].blamed_from <= checkpoint);
    }
    return XXH3_64bits(facts->data, facts->len);
}

static GBytes *encode(const PtRiskStandard *standard, uint64_t key)
{
    GByteArray *out = g_byte_array_new();
    pt_put_u64(out, key);
    pt_put_varint(out, standard->n_recent);
    for (uint32_t i = 0; i < standard->n_recent; i++)
        pt_put_f32(out, standard->recent_risks[i]);
    for (unsigned matter = 0; matter < PT_ABOUT_COUNT; matter++)
        pt_put_f32(out, standard->usual_pushes[matter]);
    pt_put_f32(out, standard->usual_added);
    pt_own_model_save(standard->own, out);
    return g_byte_array_free_to_bytes(out);
}

static PtRiskStandard *decode(PtReader in, uint64_t key)
{
    if (pt_get_u64(&in) != key)
        return NULL;
    g_autoptr(PtRiskStandard) standard = g_new0(PtRiskStandard, 1);
    standard->n_recent = (uint32_t)pt_get_index(&in, PT_RECENT_COMMITS + 1);
    for (uint32_t i = 0; i < standard->n_recent; i++)
        standard->recent_risks[i] = pt_get_f32(&in);
    for (unsigned matter = 0; matter < PT_ABOUT_COUNT; matter++)
        standard->usual_pushes[matter] = pt_get_f32(&in);
    standard->usual_added = pt_get_f32(&in);
    standard->own = pt_own_model_load(&in, PT_RISK_FEATURE_COUNT);
    return standard->own && pt_reader_done(&in) ? g_steal_pointer(&standard) : NULL;
}

static PtRiskStandard *load(const PtMineOptions *mining, const char *scope, const char *name, uint64_t key)
{
    g_autoptr(PtQuery) query =
        pt_store_query(mining->store, "SELECT data FROM change_caches WHERE project = ?1 AND scope = ?2 AND name = ?3",
                       PT_VALUES(PT_TEXT(mining->project), PT_TEXT(scope), PT_TEXT(name)));
    size_t size = 0;
    const void *data = pt_query_next(query) ? pt_query_blob(query, 0, &size) : NULL;
    return data ? decode(pt_reader(data, size), key) : NULL;
}

PtRiskStandard *pt_risk_standard_get(const PtRepo *repo, const PtMineOptions *mining, const PtPast *past,
                                     PtChangeStream *stream, const PtRiskOptions *options)
{
    uint32_t checkpoint = pt_own_checkpoint(stream->count);
    if (!mining->store || checkpoint == 0)
        return derive(past, stream, checkpoint, options);
    uint64_t key = key_of(mining, past, stream, checkpoint, options);
    g_autofree char *scope = pt_mine_scope(repo, mining);
    g_autofree char *name =
        g_strdup_printf("risk-%u", checkpoint / (checkpoint - pt_own_checkpoint(checkpoint - 1)) % SLOTS);
    PtRiskStandard *standard = load(mining, scope, name, key);
    if (standard)
        return standard;
    standard = derive(past, stream, checkpoint, options);
    g_autoptr(GBytes) bytes = encode(standard, key);
    pt_store_execute(mining->store,
                     "INSERT INTO change_caches (project, scope, name, data) VALUES (?1, ?2, ?3, ?4) "
                     "ON CONFLICT (project, scope, name) DO UPDATE SET data = excluded.data",
                     PT_VALUES(PT_TEXT(mining->project), PT_TEXT(scope), PT_TEXT(name), PT_BYTES(bytes)), NULL);
    return standard;
}
