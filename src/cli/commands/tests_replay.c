#include "cli/ranking.h"
#include "suites/replay/replay.h"

static bool save_page(const PtSuiteReplay *replay, const char *history, const char *path, GError **error)
{
    g_autoptr(PtPage) page = pt_page_new("Test order replay", history);
    pt_suite_replay_report(replay, pt_page_output(page), page);
    return pt_page_save(page, path, error);
}

static bool run(PtCall *call, GError **error)
{
    const char *history = pt_call_arguments(call)[0];
    const char *html = pt_call_text(call, "html");
    PtTableOptions table;
    if (!pt_call_table_options(call, &table, error))
        return false;
    g_autoptr(PtRanker) ranker = pt_call_ranker(call, error);
    if (!ranker)
        return false;
    g_autoptr(PtOutput) out = pt_call_output(call);
    bool orders = pt_call_format(call) == PT_FORMAT_CSV;
    PtSuiteReplay replay = {ranker, orders ? out : NULL, html || !orders, .seed = pt_call_seed(call)};
    if (!pt_suite_replay(&replay, history, pt_call_text(call, "changes"), &table, error))
        return false;
    if (!orders)
        pt_suite_replay_report(&replay, out, NULL);
    return pt_output_finish(out, error) && (!html || save_page(&replay, history, html, error));
}

static const PtOption options[] = {
    {.name = "changes", .kind = PT_OPTION_FILE, .value_name = "FILE", .help = "A table of build and changed file"},
    PT_RANKER_OPTIONS,
    {0},
};

const PtCommand pt_command_tests_replay = {
    .name = "tests replay",
    .arguments = "HISTORY.csv",
    .summary = "Show how early the test order would have found past failures",
    .description =
        "Orders each build from the builds before it, and compares that with simple orders and the best one. "
        "The table has build, test, duration_s and outcome. With --format csv the result is each build's "
        "tests in the proposed order. The store is left alone.",
    .topic = PT_TOPIC_TESTS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_HTML | PT_TAKES_MODEL | PT_TAKES_STORE | PT_TAKES_TABLE | PT_TAKES_SEED,
    .options = options,
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
