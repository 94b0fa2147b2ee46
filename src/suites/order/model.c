#include "suites/order/model.h"

#include "base/embedded.h"
#include "learn/model_file.h"

static const char KIND[] = "tests";
/* Projects differ, so what they have in common moves the weights only so far. */
static const float SHARED_ORDER_STIFFNESS = 100;
static const float SHARED_FORECAST_STIFFNESS = 20;
static const float MAX_WEIGHT = 100;

/* Weights are saved by name, so a model outlives a change to the features: one that it lacks has its usual start. */
static bool load_weights(const PtModelFile *file, const char *section, const char *const *names, unsigned count,
                         PtWeights *weights, GError **error)
{
    PtReader in = pt_model_file_section(file, section);
    for (size_t left = pt_get_count(&in, sizeof(float)); left > 0; left--) {
        g_autofree char *name = pt_get_string(&in);
        float weight = pt_get_f32(&in);
        if (!(fabsf(weight) < MAX_WEIGHT))
            pt_reader_fail(&in);
        for (unsigned i = 0; i < count; i++)
            if (g_str_equal(name, names[i]))
                weights->of[i] = weight;
    }
    return pt_model_file_check(file, section, &in, error);
}

static void save_weights(GByteArray *out, const char *const *names, unsigned count, const PtWeights *weights)
{
    pt_put_varint(out, count);
    for (unsigned i = 0; i < count; i++) {
        pt_put_string(out, names[i]);
        pt_put_f32(out, weights->of[i]);
    }
}

bool pt_suite_model_load(const char *const *paths, PtSuiteModel *model, GError **error)
{
    g_autoptr(GBytes) built_in = pt_embedded_bytes("models/tests.model");
    g_autoptr(PtModelFile) file = pt_model_file_pick(KIND, paths, built_in, error);
    *model = (PtSuiteModel){pt_test_start_weights, pt_build_start_weights};
    return file && load_weights(file, "order", pt_test_feature_names, PT_TEST_FEATURE_COUNT, &model->order, error) &&
           load_weights(file, "forecast", pt_build_feature_names, PT_BUILD_FEATURE_COUNT, &model->forecast, error);
}

bool pt_suite_model_save(const PtSuiteModel *model, const char *path, GError **error)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(KIND);
    save_weights(pt_model_file_add(file, "order"), pt_test_feature_names, PT_TEST_FEATURE_COUNT, &model->order);
    save_weights(pt_model_file_add(file, "forecast"), pt_build_feature_names, PT_BUILD_FEATURE_COUNT, &model->forecast);
    return pt_model_file_save(file, path, error);
}

PtSuiteModel pt_suite_model_fit(const GPtrArray *projects)
{
    PtLessons order = {0}, forecast = {0};
    for (guint i = 0; i < projects->len; i++) {
        /* Lessons fade, so no long history outweighs the others. */
        const PtSuitePast *past = &((const PtSuiteMemory *)projects->pdata[i])->past;
        pt_lessons_merge(&order, &past->order, 1);
        pt_lessons_merge(&forecast, &past->forecast, 1);
    }
    return (PtSuiteModel){
        pt_lessons_solve(&order, PT_TEST_FEATURE_COUNT, &pt_test_start_weights, SHARED_ORDER_STIFFNESS),
        pt_lessons_solve(&forecast, PT_BUILD_FEATURE_COUNT, &pt_build_start_weights, SHARED_FORECAST_STIFFNESS)};
}
