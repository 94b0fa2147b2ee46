#include "cli/tabular.h"
#include "learn/compare/leaderboard.h"
#include "learn/compare/table_folds.h"

static bool report(PtCall *call, const PtComparison *comparison, const GPtrArray *entries, GError **error)
{
    const char *split = pt_call_given(call, "group") ? "group" : comparison->examples->times ? "time" : "stratified";
    PtFormat format = pt_call_format(call);
    g_autoptr(PtOutput) output = pt_output_new(stdout, format);
    pt_leaderboard_write(comparison, entries, format == PT_FORMAT_TEXT && !pt_call_flag(call, "all"), output);
    pt_leaderboard_write_summary(comparison, entries, split, output);
    const char *html = pt_call_text(call, "html");
    g_autoptr(PtPage) page = html ? pt_leaderboard_page(comparison, entries, split) : NULL;
    return pt_output_finish(output, error) && (!page || pt_page_save(page, html, error));
}

static bool train_winner(const PtComparison *comparison, const GPtrArray *entries, const char *path, GError **error)
{
    const PtEntry *winner = pt_comparison_winner(entries);
    PtRecipe recipe = {winner->learner,
                       winner->params,
                       winner->resampler,
                       .seed = comparison->seed,
                       .threads = comparison->threads,
                       .transfer = winner->transfer,
                       .sources = comparison->sources};
    g_autoptr(PtPipeline) model = pt_cli_train(comparison->examples, recipe, path, error);
    return model != NULL;
}

static unsigned count_option(PtCall *call, const char *name)
{
    return (unsigned)MIN(pt_call_integer(call, name), G_MAXUINT);
}

/* Training the winner says the same, so this is for a comparison that trains none. */
static bool warn_of_unused_columns(const PtExamples *examples, GError **error)
{
    g_autoptr(PtEncoder) encoder = pt_encoder_fit(examples, pt_examples_rows(examples), PT_SCALING_NONE, error);
    for (unsigned i = 0; encoder && i < encoder->notes->len; i++)
        pt_cli_warn("%s", (const char *)encoder->notes->pdata[i]);
    return encoder != NULL;
}

static void warn_of_late_sources(const PtComparison *comparison, const PtFolds *folds)
{
    const double *times = comparison->examples->times;
    for (unsigned i = 0; times && i < comparison->sources->len; i++) {
        const PtExamples *source = comparison->sources->pdata[i];
        if (source->times[source->rows[0]] >= times[folds->folds[folds->count - 1].test[0]])
            pt_cli_warn("no fold learns from %s, whose rows all come later", source->table->name);
    }
}

static bool compare(PtCall *call, PtComparison *comparison, GError **error)
{
    unsigned wanted = pt_call_given(call, "folds") ? MAX(count_option(call, "folds"), 1) : 0;
    g_autoptr(PtFolds) folds =
        pt_table_folds(comparison->examples, pt_call_text(call, "group"), &wanted, comparison->seed, error);
    const char *path = pt_call_text(call, "output");
    if (!folds || (!path && !warn_of_unused_columns(comparison->examples, error)))
        return false;
    if (folds->count < wanted)
        pt_cli_warn("only %u of %u folds have two classes both to train and to test on", folds->count, wanted);
    warn_of_late_sources(comparison, folds);
    PtComparison own = *comparison;
    own.folds = folds;
    g_autoptr(GPtrArray) entries = pt_comparison_run(&own, error);
    return entries && report(call, &own, entries, error) && (!path || train_winner(&own, entries, path, error));
}

static bool run(PtCall *call, GError **error)
{
    PtComparison comparison = {.trials = pt_call_given(call, "trials") ? MAX(count_option(call, "trials"), 1) : 0,
                               .metric = pt_score_find(pt_call_text(call, "metric")),
                               .seed = pt_call_seed(call),
                               .threads = pt_call_threads(call)};
    PtTableRules rules = {0};
    if (!pt_search_method_parse(pt_call_text(call, "search"), &comparison.method, error) ||
        !pt_call_table_rules(call, &rules, error))
        return false;
    const char *group = pt_call_text(call, "group");
    if (group && rules.time)
        return pt_fail(error, PT_ERROR_USAGE, "give --group or --time, not both");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)pt_call_list(call, "ignore"));
    if (group)
        g_strv_builder_add(builder, group);
    g_auto(GStrv) ignored = g_strv_builder_end(builder);
    rules.ignore = (const char *const *)ignored;

    g_autoptr(PtModelCandidates) candidates = pt_model_candidates_new(
        pt_call_list(call, "learner"), pt_call_list(call, "resample"),
        pt_call_given(call, "source") ? pt_call_list(call, "transfer") : NULL, pt_call_list(call, "param"), error);
    g_autoptr(PtExamples) examples =
        candidates ? pt_cli_load_examples(pt_call_arguments(call)[0], &rules, error) : NULL;
    g_autoptr(GPtrArray) sources = examples ? pt_call_sources(call, examples, error) : NULL;
    comparison.sources = sources;
    comparison.candidates = candidates;
    comparison.examples = examples;
    return sources && compare(call, &comparison, error);
}

static const PtOption options[] = {
    PT_TABLE_RULE_OPTIONS,
    PT_OPTION("learner", PT_OPTION_LIST, "NAMES", "The learners to compare, or all"),
    PT_OPTION("resample", PT_OPTION_LIST, "NAMES", "The ways to treat unequal classes, or all"),
    PT_SOURCE_OPTION,
    PT_OPTION("transfer", PT_OPTION_LIST, "NAMES", "The ways to learn from the sources; all unless named"),
    PT_OPTION("param", PT_OPTION_LIST, "NAME=A|B", "Fix a setting, or list its values to try"),
    {"search", PT_OPTION_TEXT, "WAY", "How to pick settings", "frugal", .choices = "grid|random|frugal"},
    PT_OPTION("trials", PT_OPTION_INTEGER, "N", "The most trials; else four per learner and resampler"),
    {"metric", PT_OPTION_TEXT, "NAME", "What to rank by", "auc", .choices = "auc|pr_auc|mcc|f1|gmean|accuracy"},
    {"folds", PT_OPTION_INTEGER, "N", "The number of folds (default: 5, or one for each of fewer groups)",
     .fallback = NULL},
    PT_OPTION("group", PT_OPTION_TEXT, "COLUMN", "Test rows that share this value together"),
    PT_OPTION("all", PT_OPTION_FLAG, NULL, "List every trial, as CSV and JSON do"),
    {"output", PT_OPTION_FILE, "MODEL", "Train the winner on all rows and save it", .letter = 'o'},
    {0},
};

const PtCommand pt_command_model_compare = {
    .name = "model compare",
    .arguments = "TABLE",
    .summary = "Rank learners, resamplers and settings on a table",
    .description = "Scores every trial on the same folds: stratified, by --group, or in order of --time.\n"
                   "\n"
                   "  portent model compare builds.csv --label failed --time date -o best.model\n"
                   "  portent model compare builds.csv --label failed --learner forest,knn --resample all",
    .topic = PT_TOPIC_MODELS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_HTML | PT_TAKES_THREADS | PT_TAKES_SEED | PT_TAKES_TABLE,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
