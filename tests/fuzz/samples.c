#include "samples.h"

#include "defects/exports.h"
#include "defects/shelf.h"
#include "learn/tabular/pipeline.h"
#include "logs/line/scanner.h"
#include "logs/runs/recorder.h"
#include "suites/order/plan.h"
#include "suites/order/slate.h"
#include "suites/reports/import.h"

const char *pt_sample_log(bool fails)
{
    return fails ? "$ make test\ncc -c cart.c\ncart.c:7:3: error: 'total' undeclared\n\nFAILED test_sum\nmake: *** "
                   "Error 1\n"
                 : "$ make test\ncc -c cart.c\nok 1 test_sum\nok 2 test_tax\n\n2 passed in 0.4s\n";
}

static void judge_lines(const PtLine *lines, size_t count, void *judge)
{
    for (size_t i = 0; i < count; i++) {
        pt_judge_tick(judge, 20 * (double)lines[i].number);
        pt_judge_line(judge, &lines[i]);
    }
}

PtJudge *pt_sample_judge(bool fails, PtJudgeOptions options)
{
    options.false_alarms = PT_DEFAULT_FALSE_ALARMS;
    PtJudge *judge = pt_judge_new(&options, NULL);
    pt_scan_bytes(pt_sample_log(fails), strlen(pt_sample_log(fails)), judge_lines, judge);
    pt_judge_tick(judge, 1000);
    return judge;
}

PtMemory *pt_sample_memory(void)
{
    static GBytes *blob;
    if (!blob) {
        g_autoptr(PtMemory) memory = pt_memory_new();
        for (int run = 0; run < 5; run++) {
            g_autoptr(PtJudge) judge = pt_sample_judge(run == 1, (PtJudgeOptions){0});
            pt_memory_learn(memory, pt_judge_summary(judge), run == 1 ? PT_LESSON_FAILED : PT_LESSON_PASSED);
        }
        blob = pt_memory_encode(memory);
    }
    return pt_memory_decode(blob, NULL);
}

PtBuild *pt_sample_build(unsigned number)
{
    static const char *const names[] = {"cart::sum", "cart::tax[1]", "user::login"};
    PtBuild *build = pt_build_new();
    for (unsigned i = 0; i < G_N_ELEMENTS(names); i++) {
        bool fails = number % 4 == i;
        pt_build_add_test(build, (PtBuildTest){names[i], "tests/cart.py", (float)i + 0.5F,
                                               fails ? PT_RAN_FAILED : PT_RAN_PASSED, 1, fails ? "2 != 3" : NULL});
    }
    pt_build_add_change(build, "src/cart.py");
    return build;
}

void pt_sample_order_tests(PtSuiteMemory *memory, const PtSuiteModel *model, const PtBuild *build)
{
    PtSuiteModel built_in;
    g_assert_true(model || pt_suite_model_load(NULL, &built_in, NULL));
    g_autoptr(PtRanker) ranker = pt_ranker_new(model ? model : &built_in, "auto");
    g_autoptr(PtSlate) slate = pt_slate_new();
    pt_slate_fill(slate, memory, build);
    pt_slate_learn(slate, memory, build);
    g_autoptr(GBytes) blob = pt_suite_memory_encode(memory);
    g_autoptr(PtSuiteMemory) copy = pt_suite_memory_decode(g_bytes_get_data(blob, NULL), g_bytes_get_size(blob));
    if (copy)
        pt_plan_free(pt_plan_make(copy, ranker, NULL, build->changes));
}

/* The settings that keep a seed small, of those that the learner has. */
static char *list_small_settings(const PtLearner *learner)
{
    GString *settings = g_string_new(NULL);
    for (const PtParamSpec *spec = learner->params; spec && spec->name; spec++)
        if (g_strv_contains((const char *const[]){"trees", "units", "width", "epochs", NULL}, spec->name))
            g_string_append_printf(settings, "%s=2 ", spec->name);
    return g_string_free(settings, FALSE);
}

GBytes *pt_sample_table_model(const PtLearner *learner, const char *label)
{
    GString *text = g_string_new("size,kind,when,title,bug,team\n");
    for (int i = 0; i < 48; i++)
        g_string_append_printf(text, "%d,%c,2026-01-%02d,%s in %s,%d,%c\n", i * 7 % 23, 'a' + i % 4, 1 + i % 28,
                               i % 5 < 2 ? "crash" : "typo", i % 3 ? "save" : "load", i % 5 < 2 || i == 9, 'x' + i % 3);
    g_autoptr(GBytes) table = g_string_free_to_bytes(text);
    g_autoptr(GError) error = NULL;
    g_autoptr(PtTableReader) reader = pt_table_reader_open_bytes("t", table, NULL, &error);
    PtTableRules rules = {label, .features = (const char *[]){"size", "kind", "when", "title", NULL},
                          .text = (const char *[]){"title", NULL}, .threads = 1};
    g_autoptr(PtExamples) examples = pt_examples_read(reader, &rules, NULL, &error);
    g_assert_no_error(error);
    g_autofree char *settings = list_small_settings(learner);
    PtRecipe recipe = {learner, settings, .bare = learner != &pt_learner_logistic, .threads = 1};
    g_autoptr(PtPipeline) pipeline = pt_pipeline_fit(examples, pt_examples_rows(examples), &recipe, &error);
    g_assert_no_error(error);
    g_autoptr(PtModelFile) file = pt_model_file_new(PT_TABLE_MODEL_KIND);
    pt_pipeline_write(pipeline, file);
    return pt_model_file_encode(file);
}

static void record_run(PtStore *store, const PtRunContext *context, const char *id, bool fails)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(PtJudge) judge = pt_sample_judge(fails, (PtJudgeOptions){0});
    g_autoptr(PtRecorder) recorder =
        pt_recorder_new(store, context, &(PtRecorderOptions){id, .command = "make"}, &error);
    g_assert_no_error(error);
    pt_recorder_write(recorder, pt_sample_log(fails), strlen(pt_sample_log(fails)));
    PtRunCause cause = {.line = 3, .first_line = 3, .last_line = 3, .signature = 7, .text = (char *)"error: 'total'"};
    PtStepResult result = {fails ? PT_OUTCOME_FAIL : PT_OUTCOME_PASS,
                           .summary = pt_judge_summary(judge),
                           .alert_line = fails ? 3 : 0,
                           .alert_at = fails ? g_get_real_time() : 0,
                           .curve = (PtVerdictPoint[]){{1, 20, 0.1F}, {3, 60, 0.9F}},
                           .curve_length = 2,
                           .causes = &cause,
                           .cause_count = fails};
    pt_recorder_finish(recorder, &result, &error);
    g_assert_no_error(error);
}

static const char *write_text(const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    return pt_fuzz_write("sample", bytes);
}

static void refuse_warning(const char *message, G_GNUC_UNUSED void *data)
{
    g_error("%s", message);
}

void pt_sample_fill_store(PtStore *store)
{
    PtRunContext context = {.project = (char *)PT_SAMPLE_PROJECT,
                            .job = (char *)"unit",
                            .branch = (char *)"main",
                            .commit = (char *)"abc1234",
                            .run = (char *)"1",
                            .attempt = 1};
    record_run(store, &context, "00000000000000000000000000000001", false);
    context.run = (char *)"2";
    record_run(store, &context, PT_SAMPLE_RUN, true);

    g_autoptr(GError) error = NULL;
    const char *report = write_text("ok 1 - tax\nnot ok 2 - sum\n1..2\n");
    pt_import_tests(store, (const char *[]){report, NULL},
                    &(PtTestImportOptions){&context, .separate = true, .threads = 1, .warn = refuse_warning},
                    &(PtTestImportCounts){0}, &error);
    g_assert_no_error(error);

    const char *export = write_text("id,title,description,created,resolution\n1,Crash on save,total undeclared,"
                                    "2026-01-01,fixed\n2,Typo in help,a word is wrong,2026-01-02,\n");
    g_autoptr(GPtrArray) defects = pt_defects_read(export, (const char *[]){NULL}, NULL, &error);
    g_assert_no_error(error);
    g_assert_true(pt_defects_shelve(store, PT_SAMPLE_PROJECT, defects, &(PtShelved){0}, NULL));
}
