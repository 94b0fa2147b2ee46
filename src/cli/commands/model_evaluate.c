#include "base/units.h"
#include "cli/tabular.h"
#include "learn/tabular/evaluation.h"

static bool read_wanted(const PtCall *call, const PtPipeline *pipeline, const char *name, double *share, GError **error)
{
    if (pt_call_given(call, name) && pipeline->classes->names->len > 2)
        return pt_fail(error, PT_ERROR_USAGE, "--%s needs a model of two classes; train one with --positive", name);
    return pt_call_share(call, name, share, error);
}

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtPipeline) pipeline = pt_pipeline_load(pt_call_arguments(call)[0], error);
    double precision = 0, recall = 0;
    if (!pipeline || !read_wanted(call, pipeline, "precision", &precision, error) ||
        !read_wanted(call, pipeline, "recall", &recall, error))
        return false;
    g_autoptr(PtExamples) examples = pt_call_examples_for(call, pipeline, pt_call_arguments(call)[1], true, error);
    g_autoptr(PtEvaluation) evaluation = examples ? pt_evaluation_new(pipeline, examples, error) : NULL;
    if (!evaluation)
        return false;
    evaluation->wanted_precision = precision;
    evaluation->wanted_recall = recall;
    return pt_call_report(call, "Model evaluation", pt_evaluation_write, evaluation, error);
}

static const PtOption options[] = {
    PT_WHERE_OPTION,
    PT_OPTION("precision", PT_OPTION_TEXT, "SHARE", "Find the threshold that gives this precision"),
    PT_OPTION("recall", PT_OPTION_TEXT, "SHARE", "Find the threshold that gives this recall"),
    {0},
};

const PtCommand pt_command_model_evaluate = {
    .name = "model evaluate",
    .arguments = "MODEL TABLE",
    .summary = "Score a model on newer rows, and measure their drift",
    .description = "A table without the label gets only the drift.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_HTML | PT_TAKES_THREADS | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 2,
    .max_arguments = 2,
    .run = run,
};
