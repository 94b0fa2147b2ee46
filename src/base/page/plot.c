/* Charts with two axes: lines, steps, points and histograms. */
#include "base/page/svg.h"

#include <math.h>
#include <string.h>

#define HEIGHT 280.0
#define TOP 28.0
#define RIGHT 28.0
#define HISTOGRAM_BINS 36
#define POINT_SPACING 2 /* pixels within which a second point adds nothing */

typedef struct {
    GString *out;
    PtScale x, y;
} Plot;

static void draw_axes(Plot *plot, const char *title, const char *x_label, const char *y_label)
{
    GString *out = plot->out;
    size_t widest = 0;
    double tick;
    for (int i = 0; pt_scale_tick(&plot->y, i, &tick); i++)
        widest = MAX(widest, strlen(pt_scale_tick_text(&plot->y, tick).text));
    plot->x.from = MAX((double)widest * PT_CHARACTER_WIDTH + 14, 34);
    plot->x.to = PT_CHART_WIDTH - RIGHT;
    plot->y.from = HEIGHT - (x_label ? 46 : 26);
    plot->y.to = y_label ? TOP : 10;

    pt_svg_open(out, title, PT_CHART_WIDTH, HEIGHT);
    for (int i = 0; pt_scale_tick(&plot->y, i, &tick); i++) {
        double y = pt_scale_position(&plot->y, tick);
        pt_svg_line(out, "grid", plot->x.from, y, plot->x.to, y);
        pt_svg_text(out, "soft end", plot->x.from - 8, y, pt_scale_tick_text(&plot->y, tick).text, 0);
    }
    pt_svg_line(out, "axis", plot->x.from, plot->y.from, plot->x.to, plot->y.from);
    for (int i = 0; pt_scale_tick(&plot->x, i, &tick); i++) {
        double x = pt_scale_position(&plot->x, tick);
        pt_svg_line(out, "axis", x, plot->y.from, x, plot->y.from + 4);
        pt_svg_text(out, "soft middle", x, plot->y.from + 15, pt_scale_tick_text(&plot->x, tick).text, 0);
    }
    if (x_label)
        pt_svg_text(out, "soft middle", (plot->x.from + plot->x.to) / 2, HEIGHT - 10, x_label, 60);
    if (y_label)
        pt_svg_text(out, "soft", 0, 8, y_label, 60);
}

static double x_of(const PtSeries *series, size_t index)
{
    return series->x ? series->x[index] : (double)index + 1;
}

/* Traces a path. Of the points in one column of pixels it keeps the first, the extremes and the last, so that a
 * million points draw the same picture as a few thousand. */
typedef struct {
    GString *out;
    bool down, stepped, backwards;
    double x, low, high, last; /* the column being gathered */
    size_t gathered;
} Pen;

static void flush_column(Pen *pen)
{
    if (pen->gathered > 2)
        pt_html_append(pen->out, "V%sV%s", pt_svg_number(pen->low).text, pt_svg_number(pen->high).text);
    if (pen->gathered > 1)
        pt_html_append(pen->out, "V%s", pt_svg_number(pen->last).text);
    pen->gathered = 0;
}

static void pen_to(Pen *pen, double x, double y)
{
    if (!pen->gathered || fabs(x - pen->x) >= 0.5) {
        flush_column(pen);
        PtUnitText across = pt_svg_number(x), up = pt_svg_number(y);
        if (!pen->down)
            pt_html_append(pen->out, "M%s %sh0", across.text, up.text);
        else if (!pen->stepped)
            pt_html_append(pen->out, "L%s %s", across.text, up.text);
        else if (pen->backwards)
            pt_html_append(pen->out, "V%sH%s", up.text, across.text);
        else
            pt_html_append(pen->out, "H%sV%s", across.text, up.text);
        pen->down = true;
        pen->x = x;
        pen->low = pen->high = y;
    }
    pen->low = MIN(pen->low, y);
    pen->high = MAX(pen->high, y);
    pen->last = y;
    pen->gathered++;
}

static void trace(const Plot *plot, Pen *pen, const PtSeries *series, const double *values, bool gaps)
{
    for (size_t step = 0; step < series->count; step++) {
        size_t i = pen->backwards ? series->count - 1 - step : step;
        if (isfinite(values[i]) && isfinite(x_of(series, i))) {
            pen_to(pen, pt_scale_position(&plot->x, x_of(series, i)), pt_scale_position(&plot->y, values[i]));
        } else if (gaps) {
            flush_column(pen);
            pen->down = false;
        }
    }
    flush_column(pen);
}

static void trace_points(const Plot *plot, const PtSeries *series)
{
    const size_t across = (size_t)PT_CHART_WIDTH / POINT_SPACING;
    g_autofree bool *taken = g_new0(bool, across *((size_t)HEIGHT / POINT_SPACING));
    for (size_t i = 0; i < series->count; i++) {
        if (!isfinite(series->y[i]) || !isfinite(x_of(series, i)))
            continue;
        double x = pt_scale_position(&plot->x, x_of(series, i)), y = pt_scale_position(&plot->y, series->y[i]);
        bool *spot = &taken[(size_t)y / POINT_SPACING * across + (size_t)x / POINT_SPACING];
        if (!*spot)
            pt_html_append(plot->out, "M%s %sh0", pt_svg_number(x).text, pt_svg_number(y).text);
        *spot = true;
    }
}

/* Baselines are grey, and use up no colour. */
static PtUnitText series_style(const PtLineChart *chart, size_t index)
{
    PtUnitText style = {"baseline"};
    size_t colour = 0;
    for (size_t i = 0; i < index; i++)
        colour += chart->series[i].style != PT_SERIES_BASELINE;
    if (chart->series[index].style != PT_SERIES_BASELINE)
        g_snprintf(style.text, sizeof style.text, "c%zu", colour % PT_SERIES_COLOURS);
    return style;
}

static void draw_series(const Plot *plot, const PtSeries *series, const char *style)
{
    GString *out = plot->out;
    Pen pen = {.out = out, .stepped = series->style == PT_SERIES_STEPS};
    if (series->low && series->high) {
        Pen band = pen;
        pt_html_append(out, "<path class=\"band %s\" d=\"", style);
        trace(plot, &band, series, series->high, false);
        band.backwards = true;
        trace(plot, &band, series, series->low, false);
        g_string_append(out, "\"/>\n");
    }
    bool points = series->style == PT_SERIES_POINTS || series->count == 1;
    pt_html_append(out, "<path class=\"%s %s\" d=\"", points ? "series points" : "series", style);
    if (points)
        trace_points(plot, series);
    else
        trace(plot, &pen, series, series->y, true);
    g_string_append(out, "\"><title>");
    pt_html_append_text(out, series->name, 0);
    g_string_append(out, "</title></path>\n");
}

static void draw_legend(GString *out, const PtLineChart *chart)
{
    g_string_append(out, "<ul class=\"legend\">");
    for (size_t i = 0; i < chart->series_count; i++) {
        if (!chart->series[i].name)
            continue;
        pt_html_append(out, "<li><i class=\"%s\"></i>", series_style(chart, i).text);
        pt_html_append_text(out, chart->series[i].name, 60);
        g_string_append(out, "</li>");
    }
    g_string_append(out, "</ul>\n");
}

void pt_page_lines(PtPage *page, const PtLineChart *chart)
{
    Plot plot = {pt_page_open_figure(page, chart->title, false), pt_scale_new(chart->x.unit),
                 pt_scale_new(chart->y.unit)};
    for (size_t i = 0; i < chart->series_count; i++) {
        const PtSeries *series = &chart->series[i];
        const double ends[] = {1, (double)series->count};
        pt_scale_include(&plot.x, series->x ? series->x : ends, series->x ? series->count : MIN(series->count, 2));
        pt_scale_include(&plot.y, series->y, series->count);
        pt_scale_include(&plot.y, series->low, series->count);
        pt_scale_include(&plot.y, series->high, series->count);
    }
    pt_scale_settle(&plot.x, &chart->x, chart->x.unit == PT_UNIT_DATE ? 5 : 7);
    pt_scale_settle(&plot.y, &chart->y, 6);
    draw_axes(&plot, chart->title, chart->x.label, chart->y.label);
    for (size_t i = chart->series_count; i-- > 0;) /* the first lies on top */
        draw_series(&plot, &chart->series[i], series_style(chart, i).text);
    pt_svg_close(plot.out);
    if (chart->series_count > 1)
        draw_legend(plot.out, chart);
    pt_page_close_figure(page, chart->caption);
}

void pt_page_histogram(PtPage *page, const PtHistogramChart *chart)
{
    Plot plot = {pt_page_open_figure(page, chart->title, false), pt_scale_new(chart->x.unit),
                 pt_scale_new(PT_UNIT_NUMBER)};
    pt_scale_include(&plot.x, chart->values, chart->count);
    PtScale bins = plot.x;
    /* A whole number gets the bin that starts at it, the largest too. */
    bins.max += bins.fractional ? 0 : 1;
    pt_scale_settle(&bins, &chart->x, HISTOGRAM_BINS);
    size_t count = (size_t)MAX(ceil((bins.max - bins.min) / bins.step - 1e-9), 1);
    g_autofree double *heights = g_new0(double, count);
    for (size_t i = 0; i < chart->count; i++) {
        double bin = floor((chart->values[i] - bins.min) / bins.step + 1e-9);
        if (isfinite(bin))
            heights[(size_t)CLAMP(bin, 0, (double)count - 1)]++;
    }
    pt_scale_settle(&plot.x, &(PtAxis){.min = bins.min, .max = bins.min + (double)count * bins.step},
                    chart->x.unit == PT_UNIT_DATE ? 5 : 7);
    pt_scale_include(&plot.y, &(double){0}, 1);
    pt_scale_include(&plot.y, heights, count);
    pt_scale_settle(&plot.y, NULL, 6);
    draw_axes(&plot, chart->title, chart->x.label, chart->count_label);

    for (size_t i = 0; i < count; i++) {
        if (heights[i] == 0)
            continue;
        double start = bins.min + (double)i * bins.step;
        double left = pt_scale_position(&plot.x, start), right = pt_scale_position(&plot.x, start + bins.step);
        double top = MIN(pt_scale_position(&plot.y, heights[i]), plot.y.from - 1.5);
        g_autofree char *tip = g_strdup_printf("%s to %s: %s", pt_unit_format(bins.unit, start).text,
                                               pt_unit_format(bins.unit, start + bins.step).text,
                                               pt_count_format((int64_t)heights[i]).text);
        pt_svg_box(plot.out, "fill c0", left + 0.75, top, right - left - 1.5, plot.y.from - top, 1, tip);
    }
    pt_svg_close(plot.out);
    pt_page_close_figure(page, chart->caption);
}
