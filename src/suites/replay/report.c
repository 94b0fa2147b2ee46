/* A replay's figures, as tables and plots. */
#include "learn/metrics.h"
#include "suites/order/ranker_report.h"
#include "suites/replay/replay.h"

#include <math.h>

static const char *const NAMES[PT_ORDERING_COUNT] = {"portent", "heuristic", "recently failed", "random", "optimal"};

static const PtOrderScores *scores_of(const PtSuiteReplay *replay, PtOrdering ordering, bool first)
{
    return first ? &replay->orderings[ordering].first : &replay->orderings[ordering].all;
}

static void write_scores(const PtSuiteReplay *replay, bool first, PtOutput *out)
{
    pt_output_note(out, "%s", first ? "Tests that had never failed before:" : "All failures:");
    pt_output_table(out, first ? "first_failures" : "orders",
                    PT_NAMES("order", "apfd", "apfdc", "time_to_first_failure", "share_of_time"));
    for (PtOrdering ordering = 0; ordering < PT_ORDERING_COUNT; ordering++) {
        const PtOrderScores *scores = scores_of(replay, ordering, first);
        pt_output_text(out, NAMES[ordering]);
        pt_output_number(out, pt_ratio_or_nan(scores->apfd, scores->builds), 3);
        pt_output_number(out, pt_ratio_or_nan(scores->apfdc, scores->builds), 3);
        pt_output_duration(out, pt_ratio_or_nan(scores->seconds_to_failure, scores->builds));
        pt_output_share(out, pt_ratio_or_nan(scores->share_to_failure, scores->builds));
    }
}

static double caught_within(const double *caught, unsigned percent)
{
    double within = 0, all = 0;
    for (unsigned i = 0; i < PT_REPLAY_BUDGETS; i++) {
        within += i < percent ? caught[i] : 0;
        all += caught[i];
    }
    return pt_ratio_or_nan(within, all);
}

static void write_budgets(const PtSuiteReplay *replay, PtOutput *out)
{
    static const unsigned percents[] = {5, 10, 20, 50, 80};
    pt_output_note(out, "Failures caught against time saved:");
    pt_output_table(out, "budgets",
                    PT_NAMES("time_saved", "failing_builds_caught", "portent", "heuristic", "recently_failed", "random",
                             "optimal"));
    for (size_t i = 0; i < G_N_ELEMENTS(percents); i++) {
        pt_output_share(out, 1 - percents[i] / 100.0);
        pt_output_share(out, caught_within(replay->orderings[PT_ORDERING_PORTENT].builds_caught, percents[i]));
        for (PtOrdering ordering = 0; ordering < PT_ORDERING_COUNT; ordering++)
            pt_output_share(out, caught_within(replay->orderings[ordering].failures_caught, percents[i]));
    }
}

static void plot_budgets(const PtSuiteReplay *replay, PtPage *page)
{
    double saved[PT_REPLAY_BUDGETS + 1], caught[PT_ORDERING_COUNT][PT_REPLAY_BUDGETS + 1];
    PtSeries series[PT_ORDERING_COUNT];
    for (PtOrdering ordering = 0; ordering < PT_ORDERING_COUNT; ordering++) {
        for (unsigned i = 0; i <= PT_REPLAY_BUDGETS; i++) {
            saved[i] = (double)i / PT_REPLAY_BUDGETS;
            caught[ordering][i] = caught_within(replay->orderings[ordering].failures_caught, PT_REPLAY_BUDGETS - i);
        }
        series[ordering] =
            (PtSeries){NAMES[ordering], ordering == PT_ORDERING_RANDOM ? PT_SERIES_BASELINE : PT_SERIES_LINE,
                       PT_REPLAY_BUDGETS + 1, saved, .y = caught[ordering]};
    }
    pt_page_lines(page, &(PtLineChart){.title = "Failures caught against time saved",
                                       .x = {"time saved", PT_UNIT_SHARE, 0, 1},
                                       .y = {"failures caught", PT_UNIT_SHARE, 0, 1},
                                       .series = series,
                                       .series_count = PT_ORDERING_COUNT});
}

static void plot_apfdc(const PtSuiteReplay *replay, bool first, PtPage *page)
{
    double values[PT_ORDERING_COUNT];
    bool muted[PT_ORDERING_COUNT];
    for (PtOrdering ordering = 0; ordering < PT_ORDERING_COUNT; ordering++) {
        values[ordering] =
            pt_ratio(scores_of(replay, ordering, first)->apfdc, scores_of(replay, ordering, first)->builds);
        muted[ordering] = ordering != PT_ORDERING_PORTENT;
    }
    pt_page_bars(page, &(PtBarChart){.title = first ? "APFDc of first failures" : "APFDc of all failures",
                                     .count = PT_ORDERING_COUNT,
                                     .labels = NAMES,
                                     .values = values,
                                     .muted = muted});
}

void pt_suite_replay_report(const void *data, PtOutput *out, PtPage *page)
{
    const PtSuiteReplay *replay = data;
    double builds = (double)replay->builds, failing = scores_of(replay, PT_ORDERING_PORTENT, false)->builds;
    pt_output_int(pt_output_field(out, "builds"), (int64_t)replay->builds);
    pt_output_int(pt_output_field(out, "failing_builds"), (int64_t)failing);
    pt_output_int(pt_output_field(out, "results"), (int64_t)replay->results);
    pt_output_int(pt_output_field(out, "failures"), (int64_t)replay->failures);
    pt_output_share(pt_output_field(out, "caught_at_confidence_95"),
                    pt_ratio_or_nan(replay->confident_caught, failing));
    pt_output_share(pt_output_field(out, "time_at_confidence_95"), pt_ratio_or_nan(replay->confident_time, builds));
    pt_output_number(pt_output_field(out, "forecast_brier"), pt_ratio_or_nan(replay->forecast_error, builds), 3);
    pt_output_number(pt_output_field(out, "recent_rate_brier"), pt_ratio_or_nan(replay->usual_error, builds), 3);
    if (failing == 0) {
        pt_output_note(out, "No test failed, so no order can be scored.");
        return;
    }
    if (page) {
        plot_budgets(replay, page);
        plot_apfdc(replay, false, page);
        plot_apfdc(replay, true, page);
    }
    write_scores(replay, false, out);
    write_scores(replay, true, out);
    write_budgets(replay, out);
    pt_output_table(out, "methods", PT_NAMES("method", "builds_ordered"));
    for (PtOrderMethod method = 0; method < PT_METHOD_COUNT; method++) {
        pt_output_text(out, pt_order_method_name(method));
        pt_output_int(out, (int64_t)replay->methods[method]);
    }
    pt_ranker_report_sources(replay->ranker, out);
}
