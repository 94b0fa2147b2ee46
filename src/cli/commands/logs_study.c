#include "cli/studying.h"
#include "logs/study/study_report.h"

static bool save_page(const PtStudyCall *asked, const PtStudy *study, const char *path, GError **error)
{
    g_autoptr(PtPage) page = pt_page_new("Log model study", asked->job);
    pt_study_write_summary(study, pt_page_output(page));
    pt_study_draw(study, page);
    pt_study_write_differences(study, asked->options.content.seed, pt_page_output(page));
    return pt_page_save(page, path, error);
}

static bool run(PtCall *call, GError **error)
{
    g_autoptr(PtStudyCall) asked = pt_call_study(call, PT_STORE_READ, error);
    if (!asked)
        return false;
    g_autoptr(PtStudy) study = pt_study_new(pt_study_runs(asked->runs, 0, asked->runs->len), error);
    if (!study || !pt_study_search(study, &asked->options, error)) {
        g_prefix_error(error, "cannot study '%s': ", asked->job);
        return false;
    }
    pt_cli_warn_of_skipped(study);

    g_autoptr(PtOutput) output = pt_call_output(call);
    pt_study_write_summary(study, output);
    pt_study_write_differences(study, asked->options.content.seed, output);
    pt_study_write_curves(study, output);
    const char *html = pt_call_text(call, "html");
    return pt_output_finish(output, error) && (!html || save_page(asked, study, html, error));
}

static const PtOption options[] = {PT_STUDY_OPTIONS(NULL, NULL, "20"), {0}};

const PtCommand pt_command_logs_study = {
    .name = "logs study",
    .arguments = "[RUNS.csv]",
    .summary = "Compare models of one job's logs with the built-in one",
    .description = "Fits combinations of tokenizer, framing and classifier on the job's earlier runs, in RUNS.csv or\n"
                   "the store, and scores them on its later ones. It leaves the store alone.",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_STORE | PT_TAKES_MODEL | PT_TAKES_HTML | PT_TAKES_THREADS | PT_TAKES_SEED |
             PT_TAKES_TABLE,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
