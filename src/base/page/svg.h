/* What the charts share: figures, escaped text and scales. Private to base/page. */
#pragma once

#include "base/page/page.h"
#include "base/units.h"

#define PT_CHART_WIDTH 480.0
#define PT_CHARACTER_WIDTH 6.8 /* a generous mean for 12px text */
#define PT_SERIES_COLOURS 6

/* Appends one line of text, cut to `width` characters unless that is 0, as element content or an attribute's value. */
void pt_html_append_text(GString *out, const char *text, size_t width);
/* Appends markup. Numbers must be passed as whole ones or through pt_svg_number: %f would follow the locale. */
#define pt_html_append g_string_append_printf
PtUnitText pt_svg_number(double value);

/* Returns where to draw. A wide figure takes the page's whole width. */
GString *pt_page_open_figure(PtPage *page, const char *title, bool wide);
void pt_page_close_figure(PtPage *page, const char *caption);

/* A drawing shrinks to fit, down to where its text is still legible; then it scrolls. */
void pt_svg_open(GString *out, const char *title, double width, double height);
void pt_svg_close(GString *out);
void pt_svg_line(GString *out, const char *style, double x1, double y1, double x2, double y2);
/* `tip`, shown on hover, may be NULL. */
void pt_svg_box(GString *out, const char *style, double x, double y, double width, double height, double opacity,
                const char *tip);
/* `y` is the middle of the text, which is cut to `width` characters unless that is 0. */
void pt_svg_text(GString *out, const char *style, double x, double y, const char *text, size_t width);
/* The characters that the widest label needs, up to `most`. */
size_t pt_svg_label_width(const char *const *labels, size_t count, size_t most);

/* Maps values to a stretch of pixels. */
typedef struct {
    PtUnit unit;
    double min, max, step;
    bool fractional; /* some value is not whole */
    double from, to;
} PtScale;

PtScale pt_scale_new(PtUnit unit);
/* `values` may be NULL. */
void pt_scale_include(PtScale *scale, const double *values, size_t count);
/* Takes the range of `axis`, or else rounds the data's outward, and picks a round step for about `steps` steps. */
void pt_scale_settle(PtScale *scale, const PtAxis *axis, int steps);
/* Values outside the range stay at its ends. */
double pt_scale_position(const PtScale *scale, double value);
/* Sets `*value` to the tick with this index, if there is one. */
bool pt_scale_tick(const PtScale *scale, int index, double *value);
PtUnitText pt_scale_tick_text(const PtScale *scale, double value);
PtUnitText pt_unit_format(PtUnit unit, double value);
