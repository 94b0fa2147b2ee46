#include "cli/defects.h"

#include "base/redact.h"
#include "defects/exports.h"
#include "defects/models.h"
#include "defects/rows.h"
#include "defects/shelf.h"

GPtrArray *pt_call_read_defects(const PtCall *call, const char *path, GError **error)
{
    PtTableOptions options;
    return pt_call_table_options(call, &options, error)
               ? pt_defects_read(path, pt_call_list(call, "map"), &options, error)
               : NULL;
}

bool pt_call_has_new_report(const PtCall *call)
{
    return pt_call_given(call, "title") || pt_call_given(call, "text");
}

PtDefect *pt_call_report_of(PtCall *call, PtStore *store, const char *id, GError **error)
{
    if (id)
        return pt_defect_require(store, pt_call_context(call)->project, id, error);
    g_autoptr(PtRedactor) redactor = pt_redactor_new_from_environment();
    g_autofree char *title = pt_redact(redactor, pt_call_given(call, "title") ? pt_call_text(call, "title") : "", -1);
    g_autofree char *text = pt_redact(redactor, pt_call_given(call, "text") ? pt_call_text(call, "text") : "", -1);
    PtDefect *defect = pt_defect_new("", title, text);
    defect->created = (double)g_get_real_time() / G_USEC_PER_SEC;
    return defect;
}

void pt_call_renew_defects(PtCall *call, PtStore *store)
{
    const char *project = pt_call_context(call)->project;
    bool lacking = false;
    if (pt_call_server(call) || !pt_defects_lack_index(store, project, &lacking, NULL) || !lacking)
        return;
    g_autoptr(PtStore) writable = pt_store_open(pt_call_store_path(call), PT_STORE_UPDATE, NULL);
    if (writable && pt_defects_renew_index(writable, project, NULL))
        pt_defect_models_refresh(writable, project, 0, NULL);
}

PtTracker *pt_call_open_tracker(PtCall *call, PtStore *store, GError **error)
{
    g_autoptr(PtTracker) tracker = pt_tracker_open(store, pt_call_context(call)->project, error);
    if (!tracker || pt_defect_index_count(pt_tracker_catalog(tracker)->index))
        return g_steal_pointer(&tracker);
    pt_error_set(error, PT_ERROR_NOT_FOUND, "the store has no defect reports; add them with `portent defects import`");
    return NULL;
}

void pt_cli_write_backtests(PtOutput *out, PtTriage *const *triage, bool with_baseline)
{
    pt_output_table(out, "backtests",
                    PT_NAMES("question", "can_tell", "reports", "rate", "auc", "top_tenth_precision",
                             with_baseline ? "tf_idf_auc" : NULL, "tf_idf_precision"));
    for (PtQuestion question = 0; question < PT_QUESTION_COUNT; question++) {
        const PtBacktest *test = &triage[question]->backtest;
        pt_output_text(out, pt_question_name(question));
        pt_output_bool(out, triage[question]->model);
        pt_output_int(out, test->reports);
        pt_output_share(out, test->reports ? (double)test->positives / test->reports : NAN);
        pt_output_number(out, test->auc, 3);
        pt_output_share(out, test->precision);
        if (with_baseline) {
            pt_output_number(out, test->text_auc, 3);
            pt_output_share(out, test->text_precision);
        }
    }
}
