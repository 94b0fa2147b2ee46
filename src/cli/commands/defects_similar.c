#include "app/explain.h"
#include "app/known_defects.h"
#include "cli/defects.h"
#include "cli/team.h"
#include "logs/cause/finder.h"

static const PtOption options[] = {
    PT_NEW_REPORT_OPTIONS,
    {.name = "run",
     .kind = PT_OPTION_TEXT,
     .value_name = "ID",
     .help = "Take this failed run; with only --job, its latest"},
    {.name = "limit",
     .kind = PT_OPTION_INTEGER,
     .value_name = "N",
     .help = "The most matches to list; 0 for all",
     .fallback = "5"},
    {0},
};

static PtDefect *describe_run(PtCall *call, PtStore *store, GError **error)
{
    g_autoptr(PtCauseModel) model = pt_cause_model_load(pt_call_list(call, "model"), error);
    PtExplainRequest request = {model, pt_call_context(call),
                                .stored = {.job = pt_call_named_job(call), .run = pt_call_text(call, "run")},
                                .limit = PT_DEFAULT_CAUSES};
    g_autoptr(PtExplanation) explanation = model ? pt_explain(store, &request, error) : NULL;
    return explanation ? pt_defect_of_causes(explanation->causes) : NULL;
}

static void write_matches(PtOutput *out, const GPtrArray *matches)
{
    bool for_people = pt_output_format(out) == PT_FORMAT_TEXT;
    if (for_people && !matches->len) {
        pt_output_note(out, "No stored report is close.");
        return;
    }
    const char *const *columns = PT_NAMES("id", "likeness", "resolution", "possible_regression", "title", "words",
                                          for_people ? NULL : "via", "url");
    g_autoptr(json_t) rows = pt_matches_to_json(matches);
    pt_output_table(out, "matches", columns);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        for (const char *const *column = columns; *column; column++) {
            json_t *value = json_object_get(json_array_get(rows, row), *column);
            if (json_is_real(value))
                pt_output_number(out, json_real_value(value), 2);
            else if (json_is_boolean(value))
                pt_output_bool(out, json_is_true(value));
            else
                pt_output_json(out, json_incref(value));
        }
    }
}

static bool run(PtCall *call, GError **error)
{
    const char *id = *pt_call_arguments(call);
    bool of_run = !id && !pt_call_has_new_report(call);
    if ((id && pt_call_has_new_report(call)) ||
        (of_run ? !pt_call_given(call, "run") && !pt_call_given(call, "job") : pt_call_given(call, "run")))
        return pt_fail(error, PT_ERROR_USAGE, "give one of: a report's id, --title and --text, or --run or --job");
    g_autoptr(PtStore) store =
        pt_call_open_store(call, PT_STORE_READ, &(PtNeeds){PT_NEED_SIMILAR, .report.id = id}, error);
    g_autoptr(PtDefect) defect = NULL;
    if (!store ||
        (!id && !(defect = of_run ? describe_run(call, store, error) : pt_call_report_of(call, store, NULL, error))))
        return false;
    if (defect)
        pt_defects_want_similar(store, defect);
    pt_call_renew_defects(call, store);
    g_autoptr(PtTransaction) snapshot = pt_store_begin_read(store, error);
    g_autoptr(PtTracker) tracker = snapshot ? pt_call_open_tracker(call, store, error) : NULL;
    if (!tracker)
        return false;
    if (id)
        defect = pt_call_report_of(call, store, id, error);
    g_autoptr(GPtrArray) matches =
        defect ? pt_tracker_find_similar(tracker, defect, (uint32_t)pt_call_integer(call, "limit"), error) : NULL;
    if (!matches)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    write_matches(out, matches);
    return pt_output_finish(out, error);
}

const PtCommand pt_command_defects_similar = {
    .name = "defects similar",
    .arguments = "[ID]",
    .summary = "List the likely duplicates of a report or a failed run",
    .description = "  portent defects similar APP-120\n"
                   "  portent defects similar --title 'Crash on save' --text \"$(cat trace.txt)\"\n"
                   "  portent defects similar --job test",
    .topic = PT_TOPIC_DEFECTS,
    .takes = PT_TAKES_STORE | PT_TAKES_FORMAT | PT_TAKES_JOB | PT_TAKES_MODEL,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
