#include "cli/tabular.h"

#include "base/progress.h"
#include "learn/tabular/sources.h"

enum {
    PROGRESS_STEPS = 1000
};

bool pt_call_table_rules(const PtCall *call, PtTableRules *rules, GError **error)
{
    *rules = (PtTableRules){
        .label = pt_call_text(call, "label"),
        .positives = pt_call_list(call, "positive"),
        .time = pt_call_text(call, "time"),
        .where = pt_call_list(call, "where"),
        .derive = pt_call_list(call, "derive"),
        .features = pt_call_list(call, "features"),
        .ignore = pt_call_list(call, "ignore"),
        .keep = pt_call_list(call, "keep"),
        .text = pt_call_list(call, "text"),
        .categories = pt_call_list(call, "category"),
        .ordinals = pt_call_list(call, "ordinal"),
        .threads = pt_call_threads(call),
    };
    static const char *const ways[] = {"native", "drop", "impute", "mark"};
    while (rules->missing < PT_MISSING_MARK && !g_str_equal(ways[rules->missing], pt_call_text(call, "missing")))
        rules->missing++;
    return pt_call_table_options(call, &rules->reading, error);
}

static PtExamples *warn_of_unlabelled(PtExamples *examples)
{
    if (examples && examples->n_unlabelled)
        pt_cli_warn("left out %zu %s no \"%s\"", examples->n_unlabelled,
                    examples->n_unlabelled == 1 ? "row that has" : "rows that have", examples->label->name);
    return examples;
}

PtExamples *pt_cli_load_examples(const char *path, const PtTableRules *rules, GError **error)
{
    if (!rules->label) {
        pt_error_set(error, PT_ERROR_USAGE, "name the column to predict with --label");
        return NULL;
    }
    return warn_of_unlabelled(pt_examples_load(path, rules, error));
}

GPtrArray *pt_call_sources(const PtCall *call, const PtExamples *target, GError **error)
{
    const char *const *paths = pt_call_list(call, "source");
    if (!*paths && pt_call_given(call, "transfer")) {
        pt_error_set(error, PT_ERROR_USAGE, "--transfer needs a table to learn from; name one with --source");
        return NULL;
    }
    GPtrArray *sources = pt_sources_load(paths, target, error);
    for (unsigned i = 0; sources && i < sources->len; i++)
        warn_of_unlabelled(sources->pdata[i]);
    return sources;
}

PtExamples *pt_call_examples_for(const PtCall *call, const PtPipeline *pipeline, const char *path, bool labelled,
                                 GError **error)
{
    PtTableRules rules = {.where = pt_call_list(call, "where"), .threads = pt_call_threads(call)};
    if (!pt_call_table_options(call, &rules.reading, error))
        return NULL;
    g_autoptr(PtTableReader) reader = pt_table_reader_open(path, &rules.reading, error);
    g_autoptr(PtExamples) examples = reader ? pt_pipeline_read(pipeline, reader, &rules, labelled, error) : NULL;
    return examples && pt_examples_require_rows(examples, error) ? warn_of_unlabelled(g_steal_pointer(&examples))
                                                                 : NULL;
}

typedef struct {
    PtProgress *bar;
    uint64_t shown;
} Progress;

static void show_progress(double fraction, void *data)
{
    Progress *progress = data;
    uint64_t reached = MAX((uint64_t)(fraction * PROGRESS_STEPS), progress->shown);
    pt_progress_add(progress->bar, reached - progress->shown);
    progress->shown = reached;
}

PtPipeline *pt_cli_train(const PtExamples *examples, PtRecipe recipe, const char *path, GError **error)
{
    Progress progress = {pt_progress_new("Training", PROGRESS_STEPS), 0};
    recipe.progress = show_progress;
    recipe.progress_data = &progress;
    g_autoptr(PtPipeline) pipeline = pt_pipeline_fit(examples, pt_examples_rows(examples), &recipe, error);
    pt_progress_free(progress.bar);
    if (!pipeline)
        return NULL;
    for (unsigned i = 0; i < pipeline->encoder->notes->len; i++)
        pt_cli_warn("%s", (char *)pipeline->encoder->notes->pdata[i]);
    if (pipeline->trial.n_rows == 0)
        pt_cli_warn("too few rows to test or calibrate the model; trust it little");
    else if (pipeline->trial.auc <= 0.5)
        pt_cli_warn("on held-out rows the model did no better than chance");
    return pt_pipeline_save(pipeline, path, error) ? g_steal_pointer(&pipeline) : NULL;
}

bool pt_call_report(const PtCall *call, const char *title, PtResultWriter write, const void *result, GError **error)
{
    const char *html = pt_call_text(call, "html");
    g_autoptr(PtOutput) out = pt_call_output(call);
    write(result, out, NULL);
    if (!pt_output_finish(out, error))
        return false;
    if (!html)
        return true;
    g_autofree char *name = g_path_get_basename(pt_call_arguments(call)[0]);
    g_autoptr(PtPage) page = pt_page_new(title, name);
    write(result, pt_page_output(page), page);
    return pt_page_save(page, html, error);
}
