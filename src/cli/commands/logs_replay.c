#include "base/units.h"
#include "cli/studying.h"
#include "logs/live/replay_report.h"
#include "logs/study/trained_replay.h"

static bool save_page(const GArray *runs, const char *path, GError **error)
{
    g_autoptr(PtPage) page = pt_page_new("Live verdict replay", "Each run is judged by the runs before it");
    pt_replay_write_summary(runs, pt_page_output(page));
    pt_replay_draw(runs, page);
    pt_replay_write_runs(runs, pt_page_output(page));
    return pt_page_save(page, path, error);
}

static bool report(PtCall *call, const GArray *runs, GError **error)
{
    PtFormat format = pt_call_format(call);
    g_autoptr(PtOutput) output = pt_output_new(stdout, format);
    if (format != PT_FORMAT_TEXT || pt_call_flag(call, "runs"))
        pt_replay_write_runs(runs, output);
    pt_replay_write_summary(runs, output);
    const char *html = pt_call_text(call, "html");
    return pt_output_finish(output, error) && (!html || save_page(runs, html, error));
}

static bool run(PtCall *call, GError **error)
{
    double warm_up = 0;
    if (!pt_call_share(call, "warm-up", &warm_up, error))
        return false;
    g_autoptr(PtPastRuns) past = pt_call_past_runs(call, PT_STORE_READ, error);
    if (!past)
        return false;
    past->options.warm_up = warm_up;
    GArray *runs = past->input->runs;
    bool replayed = pt_call_flag(call, "train") ? pt_replay_logs_training(runs, &past->options, error)
                                                : pt_replay_logs(runs, &past->options, error);
    return replayed && report(call, runs, error);
}

static const PtOption options[] = {
    {.name = "job", .kind = PT_OPTION_TEXT, .value_name = "NAME", .help = "Replay only this job"},
    {.name = "false-alarms",
     .kind = PT_OPTION_TEXT,
     .value_name = "SHARE",
     .help = "The share of passing runs that may raise an alert",
     .fallback = "1%",
     .setting = true},
    {.name = "warm-up",
     .kind = PT_OPTION_TEXT,
     .value_name = "SHARE",
     .help = "Leave this share of each job's first runs out of the summary",
     .fallback = "0%"},
    {.name = "runs", .kind = PT_OPTION_FLAG, .help = "List every run, as CSV and JSON do"},
    {.name = "train", .kind = PT_OPTION_FLAG, .help = "Run `logs train` for each job as its history grows"},
    {0},
};

const PtCommand pt_command_logs_replay = {
    .name = "logs replay",
    .arguments = "[RUNS.csv]",
    .summary = "Show what the live verdict would have caught on past runs",
    .description = "Judges the runs in RUNS.csv, or the stored ones, in time order and from an empty memory.\n"
                   "It leaves the store alone.",
    .topic = PT_TOPIC_LOGS,
    .takes = PT_TAKES_FORMAT | PT_TAKES_STORE | PT_TAKES_MODEL | PT_TAKES_HTML | PT_TAKES_THREADS | PT_TAKES_TABLE,
    .options = options,
    .max_arguments = 1,
    .run = run,
};
