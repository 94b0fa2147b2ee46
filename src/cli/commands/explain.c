#include "app/explain.h"
#include "app/causes_json.h"
#include "app/run_file/run_file.h"
#include "cli/remote.h"
#include "cli/team.h"

#include <string.h>

static json_t *context_to_json(const PtCause *cause)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < cause->line_count; i++)
        json_array_append_new(lines, json_pack("{sI so}", "line", (json_int_t)cause->lines[i].number, "text",
                                               pt_json_text(cause->lines[i].text)));
    return lines;
}

static bool write_json(const PtExplanation *explanation, GError **error)
{
    const PtCauses *causes = explanation->causes;
    const PtPrecedents *precedents = explanation->precedents;
    const PtRun *run = explanation->run;
    json_t *items = pt_causes_to_json(causes);
    for (size_t i = 0; i < causes->count; i++)
        json_object_set_new(json_array_get(items, i), "context", context_to_json(&causes->items[i]));

    g_autoptr(PtOutput) out = pt_output_new(stdout, PT_FORMAT_JSON);
    pt_output_json(pt_output_field(out, "causes"), items);
    pt_output_int(pt_output_field(out, "lines"), (int64_t)causes->lines);
    pt_output_bool(pt_output_field(out, "compared"), causes->compared);
    pt_output_bool(pt_output_field(out, "incomplete"), causes->unfinished || explanation->abridged);
    pt_output_text(pt_output_field(out, "run"), run ? run->id : NULL);
    pt_output_text(pt_output_field(out, "job"), run ? run->job : NULL);
    pt_output_text(pt_output_field(out, "outcome"), run ? pt_outcome_name(run->outcome) : NULL);
    pt_output_text(pt_output_field(out, "passing_rerun"), explanation->rerun ? explanation->rerun->id : NULL);
    pt_output_int(pt_output_field(out, "earlier_count"), precedents ? precedents->total : 0);
    pt_output_json(pt_output_field(out, "earlier"), precedents ? pt_precedents_to_json(precedents) : json_array());
    return pt_output_finish(out, error);
}

static bool write_csv(const PtCauses *causes, GError **error)
{
    static const char *const COLUMNS[] = {"line",        "first_line", "last_line", "text", "source_file",
                                          "source_line", "confidence", "reasons",   NULL};
    g_autoptr(json_t) items = pt_causes_to_json(causes);
    g_autoptr(PtOutput) out = pt_output_new(stdout, PT_FORMAT_CSV);
    pt_output_table(out, "causes", COLUMNS);
    for (size_t i = 0; i < causes->count; i++)
        for (const char *const *column = COLUMNS; *column; column++)
            pt_output_json(out, json_incref(json_object_get(json_array_get(items, i), *column)));
    return pt_output_finish(out, error);
}

static bool write_text(const PtExplanation *explanation, bool whole, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    pt_explanation_render(explanation, whole, text);
    return (fputs(text->str, stdout) >= 0 && fflush(stdout) == 0) || pt_fail_errno(error, "cannot write the result");
}

/* A run that is stored needs no download, and must not be compared with itself. */
static PtRemoteRun *fetch(PtCall *call, PtStore *store, PtExplainRequest *request, GError **error)
{
    PtCiNaming naming = pt_call_ci_naming(call, false);
    g_autoptr(PtRemoteRun) remote = pt_remote_run_open(request->path, false, &naming, store, error);
    if (!remote || (!remote->stored && !(request->log = pt_ci_log(remote->ci, remote->run, error))))
        return NULL;
    if (!remote->run->result)
        pt_cli_warn("this run has not ended, so its log is not whole");
    request->context = remote->run->context;
    request->failed |= pt_remote_run_outcome(remote->run) == PT_OUTCOME_FAIL;
    request->path = remote->stored ? NULL : request->context->job;
    request->stored = (PtRunFilter){.run = remote->stored ? remote->stored->id : NULL};
    return g_steal_pointer(&remote);
}

/* `verdict` and `logs show` take an id as their argument, so people give one here too. */
static bool is_id_of_run(const char *argument)
{
    size_t digits = argument ? strspn(argument, "0123456789abcdef") : 0;
    return digits >= PT_RUN_ID_SHORTEST && !argument[digits] && !g_file_test(argument, G_FILE_TEST_EXISTS);
}

static bool run(PtCall *call, GError **error)
{
    PtExplainRequest request = {.context = pt_call_context(call),
                                .path = pt_call_arguments(call)[0],
                                .stored = {.job = pt_call_named_job(call), .run = pt_call_text(call, "run")},
                                .against = pt_call_list(call, "against"),
                                .failed = pt_call_flag(call, "failed"),
                                .limit = (size_t)pt_call_integer(call, "top")};
    if (request.path && request.stored.run)
        return pt_fail(error, PT_ERROR_USAGE, "give a log file or --run, not both");
    if (is_id_of_run(request.path))
        request.stored.run = g_steal_pointer(&request.path);
    if (!request.limit)
        return pt_fail(error, PT_ERROR_USAGE, "--top must be at least 1");
    if (!request.stored.job && !request.stored.run)
        request.stored.job = request.context->job;
    g_autoptr(PtCauseModel) model = pt_cause_model_load(pt_call_list(call, "model"), error);
    if (!(request.model = model))
        return false;

    g_autoptr(GError) unreadable = NULL;
    g_autoptr(PtStore) store = pt_call_open_store(call, PT_STORE_READ, NULL, request.path ? &unreadable : error);
    if (unreadable)
        pt_cli_warn("explaining without history: %s", unreadable->message);
    else if (!store)
        return false;
    bool is_remote = pt_ci_is_address(request.path);
    g_autoptr(PtRemoteRun) remote = is_remote ? fetch(call, store, &request, error) : NULL;
    if (is_remote && !remote)
        return false;
    G_GNUC_UNUSED g_autoptr(GBytes) log = request.log;
    const char *html = pt_call_text(call, "html");
    g_autoptr(PtExplanation) explanation =
        html ? pt_explain_to_file(store, &request, html, error) : pt_explain(store, &request, error);
    if (!explanation)
        return false;
    if (pt_call_format(call) == PT_FORMAT_TEXT)
        return write_text(explanation, pt_call_flag(call, "full"), error);
    return pt_call_format(call) == PT_FORMAT_JSON ? write_json(explanation, error)
                                                  : write_csv(explanation->causes, error);
}

static const PtOption options[] = {
    {.name = "run", .kind = PT_OPTION_TEXT, .value_name = "ID", .help = "A stored run, by its id or its CI name"},
    {.name = "against", .kind = PT_OPTION_LIST, .value_name = "LOG", .help = "A log of the same job when it passed"},
    {.name = "failed", .kind = PT_OPTION_FLAG, .help = "The job failed, even if its log does not show it"},
    {.name = "top", .kind = PT_OPTION_INTEGER, .value_name = "N", .help = "The most causes to give", .fallback = "3"},
    {.name = "full", .kind = PT_OPTION_FLAG, .help = "Show every cause with its whole message"},
    {0},
};

const PtCommand pt_command_explain = {
    .name = "explain",
    .arguments = "[LOG | URL | ID]",
    .summary = "Show why a job failed",
    .description = "Reads LOG (plain, .gz or .zst; - for standard input) or the log of the CI job at URL, or else the "
                   "stored run that ID or --run names, or "
                   "the latest stored run that failed. Lines that the job's passing runs also print are discounted.\n\n"
                   "  portent explain build.log --against last-green.log\n"
                   "  portent explain https://github.com/OWNER/REPO/actions/runs/42\n"
                   "  portent explain --job unit-tests",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_MODEL | PT_TAKES_HTML,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
