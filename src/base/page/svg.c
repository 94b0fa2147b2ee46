#include "base/page/svg.h"

#include "base/numbers.h"
#include "base/text.h"

#include <math.h>

#define SMALLEST_ZOOM 0.66
#define LARGEST_ZOOM 1.1

void pt_html_append_text(GString *out, const char *text, size_t width)
{
    g_autofree char *safe = pt_text_safe(text ? text : "", -1, width);
    g_autofree char *escaped = g_markup_escape_text(safe, -1);
    g_string_append(out, escaped);
}

PtUnitText pt_svg_number(double value)
{
    PtUnitText result;
    pt_number_format(isfinite(value) ? round(value * 100) / 100 : 0, result.text);
    return result;
}

void pt_svg_open(GString *out, const char *title, double width, double height)
{
    pt_html_append(out,
                   "<div class=\"scroll\"><svg viewBox=\"0 0 %d %d\" style=\"min-width:%dpx;max-width:%dpx\" "
                   "role=\"img\" aria-label=\"",
                   (int)width, (int)height, (int)(width * SMALLEST_ZOOM), (int)(width * LARGEST_ZOOM));
    pt_html_append_text(out, title, 0);
    g_string_append(out, "\">\n");
}

void pt_svg_close(GString *out)
{
    g_string_append(out, "</svg></div>\n");
}

void pt_svg_line(GString *out, const char *style, double x1, double y1, double x2, double y2)
{
    pt_html_append(out, "<path class=\"%s\" d=\"M%s %sL%s %s\"/>\n", style, pt_svg_number(x1).text,
                   pt_svg_number(y1).text, pt_svg_number(x2).text, pt_svg_number(y2).text);
}

static void append_tip(GString *out, const char *tip)
{
    g_string_append(out, "<title>");
    pt_html_append_text(out, tip, 0);
    g_string_append(out, "</title>");
}

void pt_svg_box(GString *out, const char *style, double x, double y, double width, double height, double opacity,
                const char *tip)
{
    pt_html_append(out, "<rect class=\"%s\" x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" rx=\"2\"", style,
                   pt_svg_number(x).text, pt_svg_number(y).text, pt_svg_number(MAX(width, 0)).text,
                   pt_svg_number(MAX(height, 0)).text);
    if (opacity < 1)
        pt_html_append(out, " fill-opacity=\"%s\"", pt_svg_number(opacity).text);
    g_string_append_c(out, '>');
    if (tip)
        append_tip(out, tip);
    g_string_append(out, "</rect>\n");
}

static size_t text_width(const char *text)
{
    g_autofree char *safe = pt_text_safe(text ? text : "", -1, 0);
    return pt_text_width(safe, -1);
}

void pt_svg_text(GString *out, const char *style, double x, double y, const char *text, size_t width)
{
    pt_html_append(out, "<text class=\"%s\" x=\"%s\" y=\"%s\">", style, pt_svg_number(x).text,
                   pt_svg_number(y + 4).text);
    pt_html_append_text(out, text, width);
    if (width && text_width(text) > width)
        append_tip(out, text);
    g_string_append(out, "</text>\n");
}

size_t pt_svg_label_width(const char *const *labels, size_t count, size_t most)
{
    size_t widest = 1;
    for (size_t i = 0; i < count; i++) {
        size_t width = text_width(labels[i]);
        widest = MAX(widest, width);
    }
    return MIN(widest, most);
}
