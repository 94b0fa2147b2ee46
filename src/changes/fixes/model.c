#include "changes/fixes/model.h"

#include "base/embedded.h"
#include "learn/ensemble.h"
#include "learn/linear.h"

#include <xxhash.h>

#define KIND "fixes"

static const char *const SECTIONS[PT_FIX_STAGE_COUNT] = {"weak", "text", "signs", "own"};

/* The author's word sets the range, and the model the place within it: "Fixes:" also marks mended comments. */
static const struct {
    const char *name;
    float low, high;
} WORDS[] = {
    [PT_WORD_NONE] = {"model", 0, 1},
    [PT_WORD_FIX_PREFIX] = {"prefix", 0.9F, 1},
    [PT_WORD_OTHER_PREFIX] = {"prefix", 0, 0.1F},
    [PT_WORD_TRAILER] = {"trailer", 0.6F, 1},
    [PT_WORD_REVERT] = {"revert", 0.9F, 1},
};

const char *pt_author_word_name(PtAuthorWord word)
{
    return WORDS[word].name;
}

void pt_fix_model_free(PtFixModel *model)
{
    if (!model)
        return;
    for (unsigned stage = 0; stage < PT_FIX_STAGE_COUNT; stage++)
        pt_classifier_free(model->stages[stage]);
    g_free(model);
}

uint64_t pt_fix_model_digest(const PtFixModel *model)
{
    return model->digest;
}

static uint64_t digest_section(const PtModelFile *file, const char *name, uint64_t seed)
{
    PtReader section = pt_model_file_section(file, name);
    return XXH3_64bits_withSeed(section.at, pt_reader_left(&section), seed);
}

static float get_finite(PtReader *in)
{
    float value = pt_get_f32(in);
    if (!isfinite(value))
        pt_reader_fail(in);
    return value;
}

PtFixModel *pt_fix_model_load(const char *const *paths, GError **error)
{
    g_autoptr(GBytes) built_in = pt_embedded_bytes("models/fixes.model");
    g_autoptr(PtModelFile) file = pt_model_file_pick(KIND, paths, built_in, error);
    if (!file)
        return NULL;
    g_autoptr(PtFixModel) model = g_new0(PtFixModel, 1);
    PtReader in = pt_model_file_section(file, "blend");
    model->digest = digest_section(file, "blend", 0);
    model->blend.bias = get_finite(&in);
    model->blend.slope = get_finite(&in);
    for (unsigned i = 0; i < PT_FIX_SHAPE_COUNT; i++) {
        model->blend.shape_weights[i] = get_finite(&in);
        model->blend.shape_means[i] = get_finite(&in);
    }
    for (unsigned stage = 0; stage < PT_FIX_STAGE_COUNT; stage++) {
        if (stage == PT_FIX_STAGE_OWN && !pt_model_file_has(file, SECTIONS[stage]))
            continue;
        bool trees = stage == PT_FIX_STAGE_SIGNS;
        PtClassifier *part =
            pt_model_file_classifier(file, SECTIONS[stage], trees ? PT_SIGN_COUNT : PT_FIX_FEATURES, error);
        if (!(model->stages[stage] = part))
            return NULL;
        if (trees ? !pt_classifier_ensemble(part) : !pt_classifier_linear(part))
            pt_reader_fail(&in);
        model->digest = digest_section(file, SECTIONS[stage], model->digest);
    }
    return pt_model_file_check(file, "blend", &in, error) ? g_steal_pointer(&model) : NULL;
}

bool pt_fix_model_save(const PtFixModel *model, const char *path, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    GByteArray *out = pt_model_file_add(file, "blend");
    pt_put_f32(out, model->blend.bias);
    pt_put_f32(out, model->blend.slope);
    for (unsigned i = 0; i < PT_FIX_SHAPE_COUNT; i++) {
        pt_put_f32(out, model->blend.shape_weights[i]);
        pt_put_f32(out, model->blend.shape_means[i]);
    }
    for (unsigned stage = 0; stage < PT_FIX_STAGE_COUNT; stage++)
        if (model->stages[stage])
            pt_classifier_save(model->stages[stage], pt_model_file_add(file, SECTIONS[stage]));
    return pt_model_file_save(file, path, error);
}

static float linear_margin(const PtClassifier *stage, const PtFixFeatures *features)
{
    return pt_linear_margin(pt_classifier_linear(stage), pt_fix_row(features));
}

float pt_fix_message_margin(const PtClassifier *text, const PtClassifier *signs, const PtFixFeatures *features)
{
    return (linear_margin(text, features) + pt_ensemble_score(pt_classifier_ensemble(signs), pt_fix_signs(features))) /
           2;
}

float pt_fix_general_margin(const PtFixModel *model, const PtFixInput *input, PtFixFeatures *features)
{
    const PtFixBlend *blend = &model->blend;
    pt_fix_features(features, input);
    pt_fix_set_earlier_margin(features, linear_margin(model->stages[PT_FIX_STAGE_WEAK], features));
    float margin = blend->bias + blend->slope * pt_fix_message_margin(model->stages[PT_FIX_STAGE_TEXT],
                                                                      model->stages[PT_FIX_STAGE_SIGNS], features);
    float shape[PT_FIX_SHAPE_COUNT];
    if (pt_fix_shape(input, shape))
        for (unsigned i = 0; i < PT_FIX_SHAPE_COUNT; i++)
            margin += blend->shape_weights[i] * (shape[i] - blend->shape_means[i]);
    return margin;
}

PtFixVerdict pt_fix_classify(const PtFixModel *model, const PtFixInput *input)
{
    PtFixFeatures features;
    float margin = pt_fix_general_margin(model, input, &features);
    if (model->stages[PT_FIX_STAGE_OWN]) {
        pt_fix_set_earlier_margin(&features, margin);
        margin = linear_margin(model->stages[PT_FIX_STAGE_OWN], &features);
    }
    float low = WORDS[features.word].low;
    return (PtFixVerdict){low + (WORDS[features.word].high - low) * pt_sigmoid(margin), features.word};
}
