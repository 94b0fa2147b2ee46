#include "cli/notify.h"
#include "cli/storage.h"
#include "cli/team.h"
#include "providers/notice/findings.h"
#include "providers/notice/markdown.h"

enum {
    MARKDOWN_BYTES = 60000
};

static const PtOption options[] = {
    {.name = "format",
     .kind = PT_OPTION_TEXT,
     .value_name = "FORMAT",
     .help = "Output format",
     .fallback = "text",
     .setting = true,
     .choices = "text|markdown|json|csv|sarif|github|codequality"},
    {0},
};

static bool print_row(const json_t *document, GError **error)
{
    g_autoptr(PtOutput) out = pt_output_new(stdout, PT_FORMAT_CSV);
    for (const char *const *name = PT_NAMES("id", "job", "run", "state", "probability", "whose", "reason"); *name;
         name++)
        pt_output_json(pt_output_field(out, *name), json_incref(json_object_get(document, *name)));
    return pt_output_finish(out, error);
}

static bool print_document(json_t *owned, GError **error)
{
    g_autoptr(json_t) document = owned;
    return pt_json_write(stdout, document, error);
}

static bool print(const PtVerdict *verdict, const char *format, GError **error)
{
    g_autoptr(PtNotice) notice = pt_verdict_to_notice(verdict);
    const char *settings = g_getenv("CI_CONFIG_PATH");
    if (g_str_equal(format, "json"))
        return pt_json_write(stdout, notice->document, error);
    if (g_str_equal(format, "csv"))
        return print_row(notice->document, error);
    if (g_str_equal(format, "sarif"))
        return print_document(pt_notice_to_sarif(notice), error);
    if (g_str_equal(format, "codequality"))
        return print_document(pt_notice_to_code_quality(notice, settings ? settings : ".gitlab-ci.yml"), error);

    g_autoptr(GString) text = g_string_new(NULL);
    if (g_str_equal(format, "markdown"))
        pt_notice_render_markdown(notice, PT_MARKDOWN_FOLDED, MARKDOWN_BYTES, text);
    else if (g_str_equal(format, "github"))
        pt_notice_render_annotations(notice, text);
    else
        pt_notice_render_text(notice, text);
    fputs(text->str, stdout);
    return true;
}

static bool run(PtCall *call, GError **error)
{
    PtDeliveryPlan plan;
    if (!pt_call_delivery(call, &plan, error))
        pt_cli_warn("%s (ignored)", (*error)->message);
    g_clear_error(error);
    G_GNUC_UNUSED g_autoptr(GPtrArray) channels = plan.channels;

    const char *const *models = pt_call_list(call, "model");
    g_autoptr(PtCauseModel) cause_model = pt_cause_model_load(models, error);
    g_autoptr(PtStore) store = cause_model ? pt_call_open_store(call, PT_STORE_UPDATE, NULL, error) : NULL;
    PtRun *found = store ? pt_call_find_own_run(call, store, *pt_call_arguments(call), PT_NEED_LOGS, error) : NULL;
    PtVerdictOptions how = {pt_call_context(call), cause_model, models, pt_call_folder(call), NULL};
    g_autoptr(PtVerdict) verdict = found ? pt_verdict_new(store, found, &how, error) : NULL;
    if (!verdict || !print(verdict, pt_call_text(call, "format"), error))
        return false;

    /* Runners read workflow commands on standard error too, and standard output may be a report. */
    g_autoptr(GString) said = g_string_new(NULL);
    fflush(stdout);
    pt_verdict_deliver(store, verdict, &plan, said, said);
    fputs(said->str, stderr);
    return true;
}

const PtCommand pt_command_verdict = {
    .name = "verdict",
    .arguments = "[RUN]",
    .summary = "Say whose problem a run's failure is, and send that on",
    .description =
        "Joins the outcome or probability, the cause, the failed tests and the change's risk. Without RUN it\n"
        "takes the latest run or, within a CI job, that job's own. A failed delivery is only a warning.\n"
        "\n"
        "  portent verdict --job test --format markdown\n"
        "  portent verdict --notify comment,slack",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_STORE | PT_TAKES_JOB | PT_TAKES_RUN | PT_TAKES_MODEL | PT_TAKES_NOTIFY,
    .options = options,
    .max_arguments = 1,
    .in_job_path = true,
    .run = run,
};
