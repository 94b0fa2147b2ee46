#include "cli/defects.h"
#include "cli/team.h"
#include "defects/estimates.h"
#include "defects/rows.h"

static const PtOption options[] = {
    PT_NEW_REPORT_OPTIONS,
    {.name = "limit",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "With no id, this many of the newest open reports, and of the fixed ones; 0 for all",
     .fallback = "10"},
    {0},
};

static GPtrArray *choose_reports(PtCall *call, PtStore *store, GError **error)
{
    const char *const *ids = pt_call_arguments(call);
    if (!*ids && !pt_call_has_new_report(call))
        return pt_defects_list_newest(store, pt_call_context(call)->project, pt_call_integer(call, "limit"), error);
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)pt_defect_free);
    for (int i = 0; i < MAX(pt_call_argument_count(call), 1); i++) {
        PtDefect *report = pt_call_report_of(call, store, ids[i], error);
        if (!report)
            return NULL;
        g_ptr_array_add(reports, report);
    }
    return g_steal_pointer(&reports);
}

static bool write_report(PtOutput *out, PtTracker *tracker, const PtTriageModels *models, const PtDefect *defect,
                         GError **error)
{
    g_autoptr(json_t) estimates = pt_defect_estimate(tracker, models, defect, error);
    for (PtQuestion question = 0; estimates && question < PT_QUESTION_COUNT; question++) {
        const json_t *estimate = json_object_get(estimates, pt_question_name(question));
        if (json_is_null(estimate))
            continue;
        const json_t *probability = json_object_get(estimate, "probability");
        pt_output_text(out, defect->id);
        pt_output_text(out, pt_question_name(question));
        pt_output_share(out, json_is_null(probability) ? NAN : json_number_value(probability));
        pt_output_text(out, defect->title);
        pt_output_json(out, json_incref(json_object_get(estimate, "reasons")));
    }
    return estimates;
}

static bool run(PtCall *call, GError **error)
{
    if (*pt_call_arguments(call) && pt_call_has_new_report(call))
        return pt_fail(error, PT_ERROR_USAGE, "give either reports' ids, or --title and --text");
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_READ, &(PtNeeds){.what = PT_NEED_DEFECTS}, error);
    if (!store)
        return false;
    pt_call_renew_defects(call, store);
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    g_autoptr(PtTracker) tracker = snapshot ? pt_call_open_tracker(call, store, error) : NULL;
    g_autoptr(GPtrArray) reports = tracker ? choose_reports(call, store, error) : NULL;
    if (!reports)
        return false;
    g_auto(PtTriageModels) models = {0};
    if (!pt_triage_models_load(store, pt_call_context(call)->project, &models, error))
        return false;

    g_autoptr(PtOutput) out = pt_call_output(call);
    pt_output_table(out, "reports", PT_NAMES("id", "question", "probability", "title", "reasons"));
    for (guint i = 0; i < reports->len; i++)
        if (!write_report(out, tracker, &models, reports->pdata[i], error))
            return false;
    pt_cli_write_backtests(out, models.of, false);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_defects_triage = {
    .name = "defects triage",
    .arguments = "[ID]...",
    .summary = "Say how likely reports are duplicate or invalid, and fixes bad",
    .description = "The models are the project's own, and each shows its backtest. Portent only suggests.\n"
                   "\n"
                   "  portent defects triage\n"
                   "  portent defects triage --title 'Crash on save' --text \"$(cat trace.txt)\"",
    .topic = PT_TOPIC_DEFECTS,
    .takes = PT_TAKES_STORE | PT_TAKES_FORMAT,
    .options = options,
    .max_arguments = PT_ANY_COUNT,
    .run = run,
};
