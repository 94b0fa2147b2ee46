#include "logs/live/replay_report.h"

#include "base/compare.h"
#include "learn/metrics.h"

#include <math.h>

static const char *const alerter_names[PT_ALERTER_COUNT] = {"portent", "new error line", "any error line",
                                                            "last run failed"};

typedef struct {
    int64_t failures, passes, caught, early, false_alarms;
    double lead;                     /* summed over failures: the share of the log still to come; 0 for a miss */
    double lead_lines, lead_seconds; /* medians over those caught */
    double saved, lost;              /* seconds: the rest of failing runs, and the start of passing ones */
} Score;

static double median(GArray *values)
{
    g_array_sort(values, pt_compare_doubles);
    guint count = values->len;
    return count ? (g_array_index(values, double, (count - 1) / 2) + g_array_index(values, double, count / 2)) / 2
                 : NAN;
}

static double lead_of(const PtReplayRun *run, PtAlerter alerter)
{
    const PtMoment *alert = &run->alerts[alerter];
    return alert->raised && run->lines ? (double)(run->lines - alert->line) / (double)run->lines : 0;
}

static Score score(const GArray *runs, PtAlerter alerter)
{
    Score total = {0};
    bool timed = false;
    g_autoptr(GArray) lead_lines = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) lead_seconds = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < runs->len; i++) {
        const PtReplayRun *run = &g_array_index(runs, PtReplayRun, i);
        const PtMoment *alert = &run->alerts[alerter];
        if (!run->scored)
            continue;
        timed |= !isnan(run->seconds);
        if (run->outcome == PT_OUTCOME_PASS) {
            total.passes++;
            total.false_alarms += alert->raised;
            total.lost += alert->raised && !isnan(run->seconds) ? alert->seconds : 0;
            continue;
        }
        total.failures++;
        if (!alert->raised)
            continue;
        double lines = (double)(run->lines - alert->line), seconds = run->seconds - alert->seconds;
        total.caught++;
        total.early += lines >= PT_EARLY_LINES;
        total.lead += lead_of(run, alerter);
        g_array_append_val(lead_lines, lines);
        if (!isnan(seconds)) {
            g_array_append_val(lead_seconds, seconds);
            total.saved += seconds;
        }
    }
    total.lead_lines = median(lead_lines);
    total.lead_seconds = median(lead_seconds);
    if (!timed)
        total.saved = total.lost = NAN;
    return total;
}

void pt_replay_write_runs(const GArray *runs, PtOutput *output)
{
    static const char *const evidence_names[] = {"line", "silence", "overrun"};
    pt_output_table(output, "runs",
                    PT_NAMES("job", "run", "alert_line", "outcome", "lines", "evidence", "probability", "lead_seconds",
                             "peak", "scored"));
    for (guint i = 0; i < runs->len; i++) {
        const PtReplayRun *run = &g_array_index(runs, PtReplayRun, i);
        const PtMoment *alert = &run->alerts[PT_ALERTER_PORTENT];
        pt_output_text(output, run->job);
        pt_output_text(output, run->name);
        if (alert->raised)
            pt_output_int(output, (int64_t)alert->line);
        else
            pt_output_missing(output);
        pt_output_text(output, pt_outcome_name(run->outcome));
        pt_output_int(output, (int64_t)run->lines);
        pt_output_text(output, alert->raised ? evidence_names[run->evidence] : NULL);
        pt_output_share(output, alert->raised ? run->probability : NAN);
        pt_output_duration(output, alert->raised ? run->seconds - alert->seconds : NAN);
        pt_output_share(output, run->peak);
        pt_output_bool(output, run->scored);
    }
}

void pt_replay_write_summary(const GArray *runs, PtOutput *output)
{
    Score scores[PT_ALERTER_COUNT];
    for (int alerter = 0; alerter < PT_ALERTER_COUNT; alerter++)
        scores[alerter] = score(runs, (PtAlerter)alerter);
    pt_output_int(pt_output_field(output, "failed_runs"), scores[0].failures);
    pt_output_int(pt_output_field(output, "passed_runs"), scores[0].passes);

    pt_output_table(output, "summary",
                    PT_NAMES("alert_by", "caught", "early", "false_alarms", "early_mcc", "lead", "lead_lines",
                             "lead_seconds", "minutes_saved", "minutes_lost"));
    for (int alerter = 0; alerter < PT_ALERTER_COUNT; alerter++) {
        const Score *total = &scores[alerter];
        double early = (double)total->early, wrong = (double)total->false_alarms;
        pt_output_text(output, alerter_names[alerter]);
        pt_output_int(output, total->caught);
        pt_output_int(output, total->early);
        pt_output_share(output, pt_ratio_or_nan(wrong, (double)total->passes));
        pt_output_number(output, pt_mcc(early, wrong, (double)total->failures - early, (double)total->passes - wrong),
                         2);
        pt_output_share(output, pt_ratio_or_nan(total->lead, (double)total->failures));
        pt_output_number(output, total->lead_lines, 0);
        pt_output_duration(output, total->lead_seconds);
        pt_output_number(output, total->saved / 60, 1);
        pt_output_number(output, total->lost / 60, 1);
    }
    pt_output_note(output, "Early: at least %d lines before the end. Lead: the share of a failing log still to come.",
                   PT_EARLY_LINES);
    pt_output_note(output, isnan(scores[0].saved)
                               ? "These logs have no timestamps, so no times are known."
                               : "Minutes: what cancelling saves in failing runs, and wastes in passing ones.");
}

static void draw_shares(const GArray *runs, PtPage *page)
{
    static const bool baselines[PT_ALERTER_COUNT] = {false, true, true, true};
    double early[PT_ALERTER_COUNT], wrong[PT_ALERTER_COUNT];
    for (int alerter = 0; alerter < PT_ALERTER_COUNT; alerter++) {
        Score total = score(runs, (PtAlerter)alerter);
        early[alerter] = pt_ratio_or_nan((double)total.early, (double)total.failures);
        wrong[alerter] = pt_ratio_or_nan((double)total.false_alarms, (double)total.passes);
    }
    PtBarChart chart = {.unit = PT_UNIT_SHARE, .count = PT_ALERTER_COUNT, .labels = alerter_names, .muted = baselines};
    chart.title = "Failures caught early";
    chart.values = early;
    pt_page_bars(page, &chart);
    chart.title = "False alarms, of passing runs";
    chart.values = wrong;
    pt_page_bars(page, &chart);
}

void pt_replay_draw(const GArray *runs, PtPage *page)
{
    draw_shares(runs, page);
    g_autofree double *leads = g_new(double, runs->len + 1);
    size_t count = 0;
    for (guint i = 0; i < runs->len; i++) {
        const PtReplayRun *run = &g_array_index(runs, PtReplayRun, i);
        if (run->scored && run->outcome == PT_OUTCOME_FAIL)
            leads[count++] = lead_of(run, PT_ALERTER_PORTENT);
    }
    pt_page_histogram(page, &(PtHistogramChart){
                                .title = "Lead",
                                .caption = "A missed failure counts as 0%.",
                                .x = {"Share of the log still to come at the alert", PT_UNIT_SHARE, 0, 1},
                                .count_label = "failed runs",
                                .values = leads,
                                .count = count,
                            });
}
