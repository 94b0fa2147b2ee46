#include "base/page/svg.h"

#include <math.h>

#define ROW_HEIGHT 28.0
#define BAR_HEIGHT 16.0
#define MAX_LABEL 26
#define VALUE_WIDTH 60.0

static void draw_bar(GString *out, const PtBarChart *chart, const PtScale *scale, size_t index)
{
    double y = ((double)index + 0.5) * ROW_HEIGHT;
    double zero = pt_scale_position(scale, 0);
    double end = isfinite(chart->values[index]) ? pt_scale_position(scale, chart->values[index]) : zero;
    double right = MAX(zero, end);
    pt_svg_text(out, "end", scale->from - 10, y, chart->labels[index], MAX_LABEL);
    pt_svg_box(out, chart->muted && chart->muted[index] ? "fill baseline" : "fill c0", MIN(zero, end),
               y - BAR_HEIGHT / 2, fabs(end - zero), BAR_HEIGHT, 1, NULL);
    if (chart->low && chart->high && isfinite(chart->low[index]) && isfinite(chart->high[index])) {
        double low = pt_scale_position(scale, chart->low[index]), high = pt_scale_position(scale, chart->high[index]);
        pt_svg_line(out, "whisker", low, y, high, y);
        pt_svg_line(out, "whisker", low, y - 4, low, y + 4);
        pt_svg_line(out, "whisker", high, y - 4, high, y + 4);
        right = MAX(right, high);
    }
    pt_svg_text(out, "strong", right + 7, y, pt_unit_format(chart->unit, chart->values[index]).text, 0);
}

void pt_page_bars(PtPage *page, const PtBarChart *chart)
{
    PtScale scale = pt_scale_new(chart->unit);
    pt_scale_include(&scale, &(double){0}, 1);
    pt_scale_include(&scale, chart->values, chart->count);
    pt_scale_include(&scale, chart->low, chart->count);
    pt_scale_include(&scale, chart->high, chart->count);
    scale.from = (double)pt_svg_label_width(chart->labels, chart->count, MAX_LABEL) * PT_CHARACTER_WIDTH + 14;
    scale.to = PT_CHART_WIDTH - VALUE_WIDTH;

    GString *out = pt_page_open_figure(page, chart->title, false);
    double height = (double)MAX(chart->count, 1) * ROW_HEIGHT;
    pt_svg_open(out, chart->title, PT_CHART_WIDTH, height);
    for (size_t i = 0; i < chart->count; i++)
        draw_bar(out, chart, &scale, i);
    double zero = pt_scale_position(&scale, 0);
    pt_svg_line(out, "axis", zero, 0, zero, height);
    pt_svg_close(out);
    pt_page_close_figure(page, chart->caption);
}
