#include "changes/risk/report.h"

enum {
    BINS = 10
};

static const PtAxis SHARE = {.unit = PT_UNIT_SHARE, .max = 1};

static void draw(PtPage *page, const char *title, PtAxis x, PtAxis y, const PtSeries series[2])
{
    pt_page_lines(page, &(PtLineChart){.title = title, .x = x, .y = y, .series = series, .series_count = 2});
}

static PtAxis named(PtAxis axis, const char *label)
{
    axis.label = label;
    return axis;
}

/* Returns the numbers that `series` points at. */
static double *trace_curve(PtScored scored, PtSeries *series)
{
    g_autoptr(PtCurve) curve = pt_curve_new(scored);
    double *points = g_new(double, 2 * curve->count);
    for (size_t i = 0; i < curve->count; i++) {
        points[i] = curve->points[i].false_alarms;
        points[curve->count + i] = curve->points[i].recall;
    }
    series->count = curve->count;
    series->x = points;
    series->y = points + curve->count;
    return points;
}

static void draw_ranking(const PtRiskReplay *replay, PtPage *page)
{
    PtSeries series[] = {{.name = "risk"}, {.name = "lines added", .style = PT_SERIES_BASELINE}};
    double *ours = trace_curve(pt_risk_replay_scored(replay, replay->risks), &series[0]);
    double *baseline = trace_curve(pt_risk_replay_scored(replay, replay->lines_added), &series[1]);
    draw(page, "Defects caught", named(SHARE, "clean changes flagged"), named(SHARE, "inducing changes flagged"),
         series);
    g_free(ours);
    g_free(baseline);
}

static void draw_calibration(const PtRiskReplay *replay, PtPage *page)
{
    PtCalibrationBin bins[BINS];
    pt_calibration_bins(pt_risk_replay_scored(replay, replay->risks), bins, BINS);
    double said[BINS];
    double seen[BINS];
    size_t count = 0;
    for (size_t i = 0; i < BINS; i++)
        if (bins[i].weight > 0) {
            said[count] = bins[i].predicted;
            seen[count++] = bins[i].observed;
        }
    const double ends[] = {0, 1};
    draw(page, "Calibration", named(SHARE, "risk given"), named(SHARE, "induced a defect"),
         (PtSeries[]){{.name = "changes", .style = PT_SERIES_POINTS, .count = count, .x = said, .y = seen},
                      {.name = "exact", .style = PT_SERIES_BASELINE, .count = 2, .x = ends, .y = ends}});
}

static void draw_drift(const PtRiskReplay *replay, PtPage *page)
{
    size_t count = replay->stream->count;
    g_autofree double *values = g_new(double, 3 * count);
    for (size_t i = 0; i < count; i++) {
        values[i] = replay->stream->changes[i].time;
        values[count + i] = replay->defect_rates[i];
        values[2 * count + i] = replay->trusts[i];
    }
    draw(page, "Over time", (PtAxis){.unit = PT_UNIT_DATE}, SHARE,
         (PtSeries[]){{.name = "defect rate known then",
                       .style = PT_SERIES_STEPS,
                       .count = count,
                       .x = values,
                       .y = values + count},
                      {.name = "share of own model",
                       .style = PT_SERIES_BASELINE,
                       .count = count,
                       .x = values,
                       .y = values + 2 * count}});
}

void pt_risk_replay_draw(const PtRiskReplay *replay, PtPage *page)
{
    if (isnan(replay->ours.auc))
        return;
    draw_ranking(replay, page);
    draw_calibration(replay, page);
    draw_drift(replay, page);
}
