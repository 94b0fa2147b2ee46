/* Model files. An input is a file without its checksum, and a model that loads is put to use. */
#include "../samples.h"

#include "base/embedded.h"
#include "changes/fixes/fixes.h"
#include "changes/origins/ranker.h"
#include "changes/risk/features.h"
#include "changes/risk/model.h"
#include "changes/risk/own.h"
#include "defects/triage.h"
#include "learn/tabular/inspection.h"
#include "learn/tabular/reasons.h"
#include "logs/cause/finder.h"
#include "logs/line/scanner.h"

static void predict_rows(const PtPipeline *pipeline)
{
    g_autoptr(GBytes) rows = g_bytes_new_static(PT_SAMPLE_ROWS, strlen(PT_SAMPLE_ROWS));
    g_autoptr(PtTableReader) reader = pt_table_reader_open_bytes("t", rows, NULL, NULL);
    g_autoptr(PtExamples) examples = pt_pipeline_read(pipeline, reader, &(PtTableRules){.threads = 1}, false, NULL);
    g_autoptr(PtDataset) data =
        examples ? pt_encoder_apply(pipeline->encoder, examples->table, pt_examples_rows(examples), 1, NULL) : NULL;
    if (!data)
        return;
    g_autofree float *outputs = pt_pipeline_predict_encoded(pipeline, data, 1);
    g_assert_cmpuint(pt_pipeline_decide(pipeline, outputs), <, pipeline->classifier->n_classes);
    g_ptr_array_unref(pt_reasons_find(pipeline, examples->table, pt_examples_rows(examples), data, outputs, 2, 1));
}

static GBytes *encode_pipeline(const PtPipeline *pipeline)
{
    g_autoptr(PtModelFile) file = pt_model_file_new(PT_TABLE_MODEL_KIND);
    pt_pipeline_write(pipeline, file);
    return pt_model_file_encode(file);
}

static PtPipeline *decode_pipeline(GBytes *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtModelFile) file = pt_model_file_decode(bytes, "m", &error);
    PtPipeline *pipeline = file ? pt_pipeline_from_file(file, &error) : NULL;
    pt_fuzz_check_refusal(pipeline, error);
    return pipeline;
}

static void fuzz_table_model(GBytes *input)
{
    g_autoptr(GBytes) sealed = pt_fuzz_seal_model(input);
    g_autoptr(PtPipeline) pipeline = decode_pipeline(sealed);
    if (!pipeline)
        return;
    predict_rows(pipeline);
    G_GNUC_UNUSED g_autoptr(PtInspection) inspection = pt_inspection_new(pipeline, NULL, 1, NULL);

    g_autoptr(GBytes) saved = encode_pipeline(pipeline);
    g_autoptr(PtPipeline) again = decode_pipeline(saved);
    g_assert_nonnull(again);
}

static void sow_table_models(GPtrArray *seeds)
{
    for (const PtLearner *const *learner = pt_learners(); *learner; learner++) {
        bool is_large = *learner == &pt_learner_blend || *learner == &pt_learner_vote;
        for (int many = 0; many <= !is_large; many++)
            g_ptr_array_add(seeds, pt_fuzz_unseal_model(pt_sample_table_model(*learner, many ? "team" : "bug")));
    }
}

static void use_cause_model(const char *const *paths)
{
    g_autoptr(PtCauseModel) model = pt_cause_model_load(paths, NULL);
    if (!model)
        return;
    g_autoptr(PtCauseFinder) finder = pt_cause_finder_new(&(PtCauseOptions){model, .failed = true}, NULL);
    pt_scan_bytes(pt_sample_log(true), strlen(pt_sample_log(true)), pt_cause_finder_feed, finder);
    pt_causes_free(pt_cause_finder_finish(finder, NULL, PT_DEFAULT_CAUSES));
}

static void use_live_model(const char *const *paths)
{
    g_autoptr(PtLiveModel) model = pt_live_model_load(paths, NULL);
    g_autoptr(PtMemory) memory = pt_sample_memory();
    if (model)
        pt_judge_free(pt_sample_judge(true, (PtJudgeOptions){.model = model, .memory = memory}));
}

static void use_fix_model(const char *const *paths)
{
    g_autoptr(PtFixModel) model = pt_fix_model_load(paths, NULL);
    if (model)
        pt_fix_classify(model, &(PtFixInput){"Stop a crash on save", 20, .files = 1, .added = 3});
}

static void use_risk_model(const char *const *paths)
{
    g_autoptr(PtRiskModel) model = pt_risk_model_load(paths, NULL);
    float values[PT_RISK_FEATURE_COUNT] = {1, 2, NAN}, pushes[PT_RISK_FEATURE_COUNT];
    if (model) {
        pt_risk_model_margin(model, values);
        pt_risk_model_pushes(model, values, pushes);
    }
}

static void use_origin_model(const char *const *paths)
{
    G_GNUC_UNUSED g_autoptr(PtOriginRanker) ranker = pt_origin_ranker_load(paths, NULL);
}

static void use_test_model(const char *const *paths)
{
    PtSuiteModel model;
    g_autoptr(PtSuiteMemory) memory = pt_suite_memory_new();
    g_autoptr(PtBuild) build = pt_sample_build(0);
    if (pt_suite_model_load(paths, &model, NULL))
        pt_sample_order_tests(memory, &model, build);
}

static const struct {
    const char *name;
    void (*use)(const char *const *paths);
} kinds[] = {{"cause", use_cause_model}, {"live", use_live_model},      {"fixes", use_fix_model},
             {"risk", use_risk_model},   {"origins", use_origin_model}, {"tests", use_test_model}};

static void fuzz_built_in_model(GBytes *input)
{
    g_autoptr(GBytes) sealed = pt_fuzz_seal_model(input);
    g_autoptr(PtModelFile) file = pt_model_file_decode(sealed, "m", NULL);
    for (size_t i = 0; file && i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(pt_model_file_kind(file), kinds[i].name))
            kinds[i].use((const char *[]){pt_fuzz_write("model", sealed), NULL});
}

static PtClassifier *fit_small(const PtLearner *learner, uint32_t n_features)
{
    g_autoptr(PtDataset) data = pt_dataset_new_sparse(n_features);
    for (uint32_t i = 0; i < 60; i++)
        pt_dataset_add(data, (PtRow){&(float){1}, &(uint32_t){i % 2}, 1}, i % 2, 1);
    PtFitOptions options = {learner == &pt_learner_boosting ? "trees=2" : NULL, .threads = 1};
    return pt_classifier_fit(learner, data, &options, NULL);
}

/* A built-in model whose classifiers are small, and of `learner` unless that is NULL. */
static GBytes *shrink_built_in(const char *kind, const PtLearner *learner)
{
    g_autofree char *path = g_strdup_printf("models/%s.model", kind);
    g_autoptr(GBytes) built_in = pt_embedded_bytes(path);
    g_autoptr(PtModelFile) file = pt_model_file_new(kind);
    PtReader in = pt_reader_of_bytes(built_in);
    pt_get_raw(&in, strlen("PORTENTM") + sizeof(uint32_t));
    pt_get_block(&in);
    for (uint64_t left = pt_get_varint(&in); left > 0; left--) {
        g_autofree char *name = pt_get_string(&in);
        PtReader section = pt_get_block(&in), tried = section;
        g_autoptr(PtClassifier) large = pt_classifier_load(&tried, NULL);
        g_autoptr(PtClassifier) small = large ? fit_small(learner ? learner : large->learner, large->n_features) : NULL;
        if (small)
            pt_classifier_save(small, pt_model_file_add(file, name));
        else
            g_byte_array_append(pt_model_file_add(file, name), section.at, (guint)pt_reader_left(&section));
    }
    return pt_fuzz_unseal_model(pt_model_file_encode(file));
}

static void sow_built_in_models(GPtrArray *seeds)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_ptr_array_add(seeds, shrink_built_in(kinds[i].name, NULL));
        g_ptr_array_add(seeds, shrink_built_in(kinds[i].name, &pt_learner_logistic));
        g_ptr_array_add(seeds, shrink_built_in(kinds[i].name, &pt_learner_tree));
    }
}

/* A history's own risk model, as the store caches it. */
static void fuzz_own_model(GBytes *input)
{
    PtReader in = pt_reader_of_bytes(input);
    g_autoptr(PtOwnModel) model = pt_own_model_load(&in, PT_RISK_FEATURE_COUNT);
    static const float values[PT_RISK_FEATURE_COUNT] = {1, 2, NAN};
    if (model)
        pt_own_probability(model, pt_row_dense(values, PT_RISK_FEATURE_COUNT), &(PtChangeTerms){0}, 0);
}

static void sow_own_model(GPtrArray *seeds)
{
    g_autoptr(PtClassifier) trees = fit_small(&pt_learner_boosting, PT_RISK_FEATURE_COUNT);
    g_autoptr(PtClassifier) terms = fit_small(&pt_learner_logistic, 1U << PT_TERM_BITS);
    GByteArray *seed = g_byte_array_new();
    pt_own_model_save(&(PtOwnModel){terms->states[0], trees, 1, 1, .slope = 1}, seed);
    g_ptr_array_add(seeds, g_byte_array_free_to_bytes(seed));
}

/* A project's model of one triage question, as the store caches it. */
static void fuzz_triage(GBytes *input)
{
    PtReader in = pt_reader_of_bytes(input);
    g_autoptr(PtTriage) triage = pt_triage_load(PT_ASK_DUPLICATE, &in);
    if (!triage)
        return;
    g_autoptr(PtDefect) defect = pt_defect_new("1", "Crash on save", "error: 'total' undeclared");
    g_autofree PtTerms *terms = pt_terms_new(defect);
    for (; triage->question < PT_QUESTION_COUNT; triage->question++) {
        g_autoptr(json_t) reasons = NULL;
        double probability = pt_triage_predict(triage, &(PtCase){.defect = defect, .terms = terms}, &reasons);
        g_assert_false(probability < 0 || probability > 1);
    }
}

static void sow_triage(GPtrArray *seeds)
{
    g_autoptr(PtClassifier) linear = fit_small(&pt_learner_logistic, PT_SIGNAL_COLUMNS);
    g_autoptr(PtClassifier) trees = fit_small(&pt_learner_boosting, PT_SIGNAL_COLUMNS);
    PtScored scored = {(float[]){0.2F, 0.4F, 0.6F, 0.8F}, (uint32_t[]){0, 1, 0, 1}, NULL, 4};
    g_autoptr(PtCalibration) platt = pt_calibration_fit(PT_CALIBRATION_PLATT_LOGIT, scored);
    g_autoptr(PtCalibration) isotonic = pt_calibration_fit(PT_CALIBRATION_ISOTONIC, scored);
    const PtTriage samples[] = {{.model = NULL},
                                {.model = linear, .calibration = isotonic},
                                {.model = linear, .trees = trees, .calibration = platt}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        GByteArray *seed = g_byte_array_new();
        pt_triage_save(&samples[i], seed);
        g_ptr_array_add(seeds, g_byte_array_free_to_bytes(seed));
    }
}

PT_FUZZ(triage, fuzz_triage, sow_triage, PT_FUZZ_FLOATS, 500)
PT_FUZZ(own_model, fuzz_own_model, sow_own_model, PT_FUZZ_FLOATS, 1000)
PT_FUZZ(table_model, fuzz_table_model, sow_table_models, PT_FUZZ_FLOATS "|\x08subspace|\x04vote", 1000)
PT_FUZZ(built_in_model, fuzz_built_in_model, sow_built_in_models, PT_FUZZ_FLOATS, 1000)
