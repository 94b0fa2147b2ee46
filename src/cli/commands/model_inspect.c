#include "cli/tabular.h"
#include "learn/tabular/inspection.h"

enum {
    MAX_DEPTH = 10
};

static bool choose_class(const PtCall *call, const PtPipeline *pipeline, uint32_t *label, GError **error)
{
    const char *name = pt_call_text(call, "class");
    *label = pipeline->classes->names->len == 2;
    if (name && *label)
        return pt_fail(error, PT_ERROR_USAGE, "--class needs a model of more than two classes");
    return !name || pt_classes_lookup(pipeline->classes, name, label) ||
           pt_fail(error, PT_ERROR_USAGE, "--class: the model has no class \"%s\"", name);
}

static bool run(PtCall *call, GError **error)
{
    if (pt_call_integer(call, "depth") > MAX_DEPTH)
        return pt_fail(error, PT_ERROR_USAGE, "--depth is at most %d", MAX_DEPTH);
    g_autoptr(PtPipeline) pipeline = pt_pipeline_load(pt_call_arguments(call)[0], error);
    uint32_t label;
    if (!pipeline || !choose_class(call, pipeline, &label, error))
        return false;
    const char *table = pt_call_arguments(call)[1];
    g_autoptr(PtExamples) examples = table ? pt_call_examples_for(call, pipeline, table, true, error) : NULL;
    if (table && !examples)
        return false;
    g_autoptr(PtInspection) inspection = pt_inspection_new(pipeline, examples, pt_call_seed(call), error);
    if (!inspection)
        return false;
    inspection->drawing = pt_drawing_new(pipeline, (uint32_t)MIN(pt_call_integer(call, "tree"), UINT32_MAX), label,
                                         (unsigned)pt_call_integer(call, "depth"), error);
    return inspection->drawing && pt_call_report(call, "Model inspection", pt_inspection_write, inspection, error);
}

static const PtOption options[] = {
    PT_WHERE_OPTION,
    {.name = "tree",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "Draw this tree of the model; 0 for an outline of the training rows",
     .fallback = "0"},
    {.name = "depth",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "Levels of the tree to draw",
     .fallback = "3"},
    PT_OPTION("class", PT_OPTION_TEXT, "NAME", "With many classes, draw the tree for this one"),
    {0},
};

const PtCommand pt_command_model_inspect = {
    .name = "model inspect",
    .arguments = "MODEL [TABLE]",
    .summary = "Show which columns a model leans on, and draw a tree",
    .description = "With a labelled TABLE it also shuffles each column, and shows how much worse the model gets.",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_HTML | PT_TAKES_THREADS | PT_TAKES_SEED | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 2,
    .run = run,
};
