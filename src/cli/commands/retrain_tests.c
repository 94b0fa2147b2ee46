#include "cli/command.h"
#include "suites/order/model.h"
#include "suites/replay/corpus.h"

static bool run(PtCall *call, GError **error)
{
    const char *output = pt_call_model_target(call, error);
    if (!output)
        return false;
    g_autoptr(GPtrArray) paths = pt_corpus_list(pt_call_arguments(call)[0], pt_call_list(call, "without"), error);
    if (!paths)
        return false;
    g_autoptr(GPtrArray) projects = g_ptr_array_new_with_free_func((GDestroyNotify)pt_suite_memory_free);
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_table(out, "histories", PT_NAMES("history", "builds", "failing_builds"));
    for (guint i = 0; i < paths->len; i++) {
        PtSuiteMemory *memory = pt_corpus_learn(paths->pdata[i], &(PtCorpusOptions){0}, error);
        if (!memory)
            return false;
        g_ptr_array_add(projects, memory);
        pt_output_text(out, paths->pdata[i]);
        pt_output_int(out, memory->past.builds);
        pt_output_int(out, memory->past.failing_builds);
    }
    PtSuiteModel model = pt_suite_model_fit(projects);
    return pt_suite_model_save(&model, output, error) && pt_output_finish(out, error);
}

static const PtOption options[] = {
    PT_MODEL_TARGET_OPTION,
    {.name = "without", .kind = PT_OPTION_LIST, .value_name = "PROJECT", .help = "Leave out the history PROJECT.csv"},
    {0},
};

const PtCommand pt_command_retrain_tests = {
    .name = "retrain tests",
    .arguments = "DATA",
    .summary = "Train the model that orders tests on a project with no history",
    .description = "Learns from each PROJECT.csv, and its PROJECT.changes.csv, in DATA/tests/history and "
                   "DATA/tests/history/small. Use the result with --model.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
