#include "cli/studying.h"

#include "base/units.h"
#include "cli/team.h"

void pt_past_runs_free(PtPastRuns *past)
{
    if (!past)
        return;
    pt_replay_input_free(past->input);
    pt_store_free(past->store);
    pt_live_model_free(past->model);
    g_free(past);
}

PtPastRuns *pt_call_past_runs(PtCall *call, PtStoreMode mode, GError **error)
{
    g_autoptr(PtPastRuns) past = g_new0(PtPastRuns, 1);
    PtReplayOptions *options = &past->options;
    options->threads = pt_call_threads(call);
    if (!pt_call_share(call, "false-alarms", &options->false_alarms, error))
        return NULL;
    options->model = past->model = pt_live_model_load(pt_call_list(call, "model"), error);
    if (!past->model)
        return NULL;

    const char *manifest = pt_call_arguments(call)[0], *job = pt_call_named_job(call);
    const PtRunContext *context = pt_call_context(call);
    PtNeeds needs = {PT_NEED_LOGS | PT_NEED_SUMMARIES, .runs.job = job};
    PtTableOptions table = {0};
    if (manifest && pt_call_table_options(call, &table, error))
        past->input = pt_replay_input_from_manifest(manifest, &table, job, context->default_branch, options, error);
    if (!manifest && (past->store = pt_call_open_store(call, mode, &needs, error)))
        past->input = pt_replay_input_from_store(past->store, context->project, job, options, error);
    return past->input ? g_steal_pointer(&past) : NULL;
}

void pt_study_call_free(PtStudyCall *study)
{
    if (!study)
        return;
    g_clear_pointer(&study->runs, g_array_unref);
    pt_past_runs_free(study->past);
    pt_bpe_unref(study->options.content.ranks);
    g_free(study);
}

static bool read_options(PtCall *call, PtStudyOptions *options, GError **error)
{
    *options = (PtStudyOptions){
        .menu = {.classifiers = pt_call_text(call, "classifiers"), .params = pt_call_text(call, "params")},
        .trials = (unsigned)MIN(pt_call_integer(call, "trials"), PT_MAX_TRIALS + 1),
        .content = {.seed = pt_call_seed(call), .threads = pt_call_threads(call)},
    };
    for (int i = 0; i < PT_CHOICE_COUNT; i++)
        options->menu.choices[i] = pt_call_text(call, pt_choice_specs[i].name);
    g_autoptr(PtRecipeSpaces) checked = pt_recipe_spaces_new(&options->menu, true, error);
    const char *ranks = pt_call_text(call, "ranks");
    return checked && pt_search_method_parse(pt_call_text(call, "search"), &options->method, error) &&
           (!ranks || (options->content.ranks = pt_bpe_read(ranks, error)));
}

static const char *only_job(const GArray *runs, GError **error)
{
    if (!runs->len) {
        pt_error_set(error, PT_ERROR_INPUT,
                     "there are no runs to learn from; name a table of runs, or use `portent logs import`");
        return NULL;
    }
    const char *job = g_array_index(runs, PtReplayRun, 0).job;
    for (guint i = 1; i < runs->len; i++) {
        const char *other = g_array_index(runs, PtReplayRun, i).job;
        if (!g_str_equal(job, other)) {
            pt_error_set(error, PT_ERROR_USAGE, "there are several jobs, such as '%s' and '%s'; name one with --job",
                         job, other);
            return NULL;
        }
    }
    return job;
}

PtStudyCall *pt_call_study(PtCall *call, PtStoreMode mode, GError **error)
{
    g_autoptr(PtStudyCall) study = g_new0(PtStudyCall, 1);
    if (!read_options(call, &study->options, error))
        return NULL;
    const PtPastRuns *past = study->past = pt_call_past_runs(call, mode, error);
    study->job = past ? only_job(past->input->runs, error) : NULL;
    if (!study->job)
        return NULL;
    study->options.false_alarms = past->options.false_alarms;
    bool branches = mode == PT_STORE_READ; /* a model that is stored judges the default branch */
    study->runs =
        pt_study_runs_load(past->input->runs, (size_t)pt_call_integer(call, "last"), branches, &past->options, error);
    return study->runs ? g_steal_pointer(&study) : NULL;
}

void pt_cli_warn_of_skipped(const PtStudy *study)
{
    for (guint i = 0; i < study->skipped->len; i++)
        pt_cli_warn("left out %s", (const char *)study->skipped->pdata[i]);
}
