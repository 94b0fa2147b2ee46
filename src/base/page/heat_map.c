#include "base/page/svg.h"

#include <math.h>

#define MAX_LABEL 20
#define MAX_SIDE 100 /* rows and columns drawn */
#define SMALLEST_CELL 18.0
#define SMALLEST_CELL_WITH_TEXT 40.0
#define LARGEST_CELL 110.0
#define TALLEST_CELL 56.0
#define FULL_WIDTH 900.0

typedef struct {
    size_t rows, columns;
    double left, top, cell_width, cell_height;
    double max;
} Grid;

static void draw_cell(GString *out, const PtHeatMap *chart, const Grid *grid, size_t row, size_t column)
{
    double value = chart->values[row * chart->column_count + column];
    double x = grid->left + (double)column * grid->cell_width, y = grid->top + (double)row * grid->cell_height;
    double strength = isfinite(value) && grid->max > 0 ? MIN(fabs(value) / grid->max, 1) : 0;
    PtUnitText text = pt_unit_format(PT_UNIT_NUMBER, fabs(value) < grid->max / 200 && grid->max <= 1 ? 0 : value);
    g_autofree char *tip =
        g_strdup_printf("%s, %s: %s", chart->row_labels[row], chart->column_labels[column], text.text);
    pt_svg_box(out, value < 0 ? "fill c1" : "fill c0", x, y, grid->cell_width - 2, grid->cell_height - 2,
               0.05 + 0.95 * strength, tip);
    if (grid->cell_width < SMALLEST_CELL_WITH_TEXT)
        return;
    if (grid->max <= 1 && isfinite(value))
        text = pt_svg_number(value);
    pt_svg_text(out, strength > 0.7 ? "middle inverse" : "middle", x + grid->cell_width / 2 - 1,
                y + grid->cell_height / 2 - 1, text.text, 0);
}

static void draw_column_label(GString *out, const Grid *grid, size_t column, const char *label, bool upright)
{
    double x = grid->left + ((double)column + 0.5) * grid->cell_width;
    if (!upright) {
        pt_svg_text(out, "soft middle", x, grid->top - 12, label, MAX_LABEL);
        return;
    }
    pt_html_append(out, "<g transform=\"translate(%d %d) rotate(-90)\">", (int)x, (int)grid->top - 6);
    pt_svg_text(out, "soft", 0, -1, label, MAX_LABEL);
    g_string_append(out, "</g>");
}

void pt_page_heat_map(PtPage *page, const PtHeatMap *chart)
{
    Grid grid = {.rows = MIN(chart->row_count, MAX_SIDE), .columns = MIN(chart->column_count, MAX_SIDE)};
    PtScale scale = pt_scale_new(PT_UNIT_NUMBER);
    pt_scale_include(&scale, chart->values, chart->row_count * chart->column_count);
    grid.max = chart->max > 0 ? chart->max : MAX(scale.max, -scale.min);
    grid.left = (double)pt_svg_label_width(chart->row_labels, grid.rows, MAX_LABEL) * PT_CHARACTER_WIDTH + 12;
    bool wide = grid.left + (double)grid.columns * SMALLEST_CELL_WITH_TEXT > PT_CHART_WIDTH;
    double room = (wide ? FULL_WIDTH : PT_CHART_WIDTH) - grid.left;
    grid.cell_width = CLAMP(floor(room / (double)MAX(grid.columns, 1)), SMALLEST_CELL, wide ? 52 : LARGEST_CELL);
    grid.cell_height = MIN(grid.cell_width, grid.rows > 4 ? 30 : TALLEST_CELL);
    double label_width = (double)pt_svg_label_width(chart->column_labels, grid.columns, MAX_LABEL) * PT_CHARACTER_WIDTH;
    bool upright = label_width > grid.cell_width;
    grid.top = upright ? label_width + 10 : 24;
    grid.left += MAX(PT_CHART_WIDTH - grid.left - (double)grid.columns * grid.cell_width, 0) / 2;

    GString *out = pt_page_open_figure(page, chart->title, wide);
    pt_svg_open(out, chart->title, MAX(grid.left + (double)grid.columns * grid.cell_width, PT_CHART_WIDTH),
                grid.top + (double)grid.rows * grid.cell_height);
    for (size_t column = 0; column < grid.columns; column++)
        draw_column_label(out, &grid, column, chart->column_labels[column], upright);
    for (size_t row = 0; row < grid.rows; row++) {
        pt_svg_text(out, "soft end", grid.left - 8, grid.top + ((double)row + 0.5) * grid.cell_height - 1,
                    chart->row_labels[row], MAX_LABEL);
        for (size_t column = 0; column < grid.columns; column++)
            draw_cell(out, chart, &grid, row, column);
    }
    pt_svg_close(out);
    if (grid.rows < chart->row_count || grid.columns < chart->column_count)
        pt_html_append(out, "<p class=\"cut\">The first %d rows and columns are shown.</p>\n", MAX_SIDE);
    pt_page_close_figure(page, chart->caption);
}
