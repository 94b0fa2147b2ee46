#include "cli/tabular.h"
#include "learn/tabular/summary.h"

/* Returns the settings that the method and its learner take. */
static PtParamSpec *read_transfer(const PtCall *call, PtRecipe *recipe, GError **error)
{
    bool named = pt_call_given(call, "transfer"), learner_named = pt_call_given(call, "learner");
    recipe->transfer = named ? pt_transfer_find(pt_call_text(call, "transfer"), error) : &pt_transfer_transboost;
    if (!recipe->transfer)
        return NULL;
    if (!learner_named)
        recipe->learner = recipe->transfer->learner;
    return pt_transfer_settings(recipe->transfer, recipe->learner, error);
}

static bool read_recipe(const PtCall *call, PtRecipe *recipe, GError **error)
{
    recipe->learner = pt_learner_find(pt_call_text(call, "learner"), error);
    recipe->resampler = recipe->learner ? pt_resampler_find(pt_call_text(call, "resample"), error) : NULL;
    if (!recipe->resampler)
        return false;
    bool transfers = pt_call_given(call, "source") || pt_call_given(call, "transfer");
    g_autofree PtParamSpec *with_transfer = transfers ? read_transfer(call, recipe, error) : NULL;
    if (transfers && !with_transfer)
        return false;
    PtParams params = pt_params_defaults(transfers ? with_transfer : recipe->learner->params);
    const char *threshold = pt_call_text(call, "threshold");
    return pt_params_parse(&params, recipe->params, error) &&
           (!threshold || pt_threshold_parse(threshold, &recipe->threshold, error));
}

static bool run(PtCall *call, GError **error)
{
    const char *path = pt_call_model_target(call, error);
    if (!path)
        return false;
    g_autofree char *params = g_strjoinv(" ", (char **)pt_call_list(call, "param"));
    PtRecipe recipe = {.params = params, .seed = pt_call_seed(call), .threads = pt_call_threads(call)};
    PtTableRules rules;
    if (!read_recipe(call, &recipe, error) || !pt_call_table_rules(call, &rules, error))
        return false;
    g_autoptr(PtExamples) examples = pt_cli_load_examples(pt_call_arguments(call)[0], &rules, error);
    g_autoptr(GPtrArray) sources = examples ? pt_call_sources(call, examples, error) : NULL;
    recipe.sources = sources;
    recipe.spends_table = sources && sources->len == 0;
    g_autoptr(PtPipeline) pipeline = sources ? pt_cli_train(examples, recipe, path, error) : NULL;
    if (!pipeline)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_pipeline_describe(pipeline, out);
    return pt_output_finish(out, error);
}

static const PtOption options[] = {
    PT_MODEL_TARGET_OPTION,
    PT_TABLE_RULE_OPTIONS,
    {.name = "learner", .kind = PT_OPTION_TEXT, .value_name = "NAME", .help = "The learner", .fallback = "blend"},
    PT_OPTION("param", PT_OPTION_LIST, "NAME=VALUE", "A setting of the learner"),
    {.name = "resample",
     .kind = PT_OPTION_TEXT,
     .value_name = "NAME",
     .help = "How to treat classes of unequal size",
     .fallback = "none"},
    PT_OPTION("threshold", PT_OPTION_TEXT, "RULE", "A probability, f1, mcc, precision=SHARE or recall=SHARE"),
    PT_SOURCE_OPTION,
    PT_OPTION("transfer", PT_OPTION_TEXT, "NAME", "How to learn from the sources; transboost unless named"),
    {0},
};

const PtCommand pt_command_model_train = {
    .name = "model train",
    .arguments = "TABLE",
    .summary = "Train a classifier on a table",
    .description = "Encodes the columns, learns, calibrates, and saves all of it as one file.\n\n"
                   "  portent model train fixes.csv --label went_bad -o fixes.model",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_THREADS | PT_TAKES_SEED | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
