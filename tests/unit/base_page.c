#include "base/page/page.h"
#include "harness.h"

#include <math.h>
#include <string.h>

#define MARKUP "\"><script>&\xff"

static size_t occurrences(const char *text, const char *wanted)
{
    size_t count = 0;
    for (; (text = strstr(text, wanted)); text++)
        count++;
    return count;
}

/* The body is also well-formed XML, which proves that every element is closed. */
static char *checked_body(PtPage *page)
{
    g_autofree char *html = pt_page_html(page);
    const char *start = strstr(html, "<body>");
    char *body = g_strndup(start, (size_t)(strstr(start, "</html>") - start));
    g_autoptr(GError) error = NULL;
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&(GMarkupParser){0}, 0, NULL, NULL);
    g_assert_true(g_markup_parse_context_parse(parser, body, -1, &error) &&
                  g_markup_parse_context_end_parse(parser, &error));
    g_assert_true(g_utf8_validate(html, -1, NULL));
    g_assert_null(strstr(html, "<script"));
    g_assert_null(strstr(html, "://"));
    g_assert_null(strstr(body, "nan"));
    return body;
}

static void add_every_chart(PtPage *page, const double *values, size_t count, PtUnit unit)
{
    const char *labels[] = {MARKUP, MARKUP};
    PtAxis axis = {.label = MARKUP, .unit = unit};
    PtSeries series[] = {{MARKUP, PT_SERIES_STEPS, count, values, values, values, values},
                         {MARKUP, PT_SERIES_POINTS, count, NULL, values, NULL, NULL}};
    pt_page_lines(page, &(PtLineChart){MARKUP, MARKUP, axis, axis, series, 2});
    pt_page_bars(page, &(PtBarChart){MARKUP, MARKUP, unit, count, labels, values, values, values, NULL});
    pt_page_histogram(page, &(PtHistogramChart){MARKUP, MARKUP, axis, MARKUP, values, count});
    pt_page_heat_map(page, &(PtHeatMap){MARKUP, MARKUP, 1, count, labels, labels, values, 0});
    PtTreeChartNode nodes[] = {{MARKUP, MARKUP, 1, 2, 0}, {MARKUP, NULL, 0, 0, values[0]}, {MARKUP, NULL, 0, 0, 1}};
    pt_page_tree(page, &(PtTreeChart){MARKUP, MARKUP, nodes, count ? 3 : 0});
}

PT_TEST(text_stays_text_everywhere)
{
    g_autoptr(PtPage) page = pt_page_new(MARKUP, MARKUP);
    pt_page_heading(page, MARKUP);
    pt_page_text(page, "%s", MARKUP);
    pt_page_code(page, MARKUP "\n" MARKUP);
    pt_page_tile(page, MARKUP, MARKUP, MARKUP);
    PtOutput *output = pt_page_output(page);
    pt_output_text(pt_output_field(output, MARKUP), MARKUP);
    pt_output_note(output, "%s", MARKUP);
    pt_output_table(output, MARKUP, PT_NAMES(MARKUP));
    pt_output_text(output, MARKUP);
    add_every_chart(page, (double[]){1, 2}, 2, PT_UNIT_NUMBER);
    g_autofree char *body = checked_body(page);
    g_assert_cmpuint(occurrences(body, "script"), ==, occurrences(body, "&quot;&gt;&lt;script&gt;&amp;\uFFFD"));
    g_assert_cmpuint(occurrences(body, "<svg"), ==, 5);
}

PT_TEST(any_values_can_be_drawn)
{
    static const double values[] = {0, 1, -1, 0.5, 1e-200, 1e18, -1e299, 1.7e9, NAN, INFINITY};
    for (size_t i = 0; i < G_N_ELEMENTS(values) * G_N_ELEMENTS(values); i++) {
        g_autoptr(PtPage) page = pt_page_new("Page", NULL);
        const double pair[] = {values[i / G_N_ELEMENTS(values)], values[i % G_N_ELEMENTS(values)]};
        add_every_chart(page, pair, i ? 2 : 0, (PtUnit)(i % 7 % 4));
        g_autofree char *body = checked_body(page);
        g_assert_cmpuint(strlen(body), <, 20000);
    }
}

PT_TEST(a_histogram_counts_every_value)
{
    g_autoptr(PtPage) page = pt_page_new("Page", NULL);
    pt_page_histogram(page, &(PtHistogramChart){.values = (double[]){1, 3, 3, NAN, 4}, .count = 5});
    g_autofree char *body = checked_body(page);
    g_assert_cmpuint(occurrences(body, "<rect"), ==, 3);
    g_assert_true(strstr(body, ">1 to 2: 1<") && strstr(body, ">3 to 4: 2<") && strstr(body, ">4 to 5: 1<"));
}

PT_TEST(a_page_stays_small)
{
    const size_t count = 200000;
    g_autofree double *values = g_new0(double, count);
    values[count / 2] = 100;
    g_autoptr(PtPage) page = pt_page_new("Page", NULL);
    pt_page_lines(page, &(PtLineChart){.series = &(PtSeries){.count = count, .y = values}, .series_count = 1});
    pt_output_table(pt_page_output(page), "rows", PT_NAMES("row"));
    for (size_t row = 0; row < count; row++)
        pt_output_int(pt_page_output(page), (int64_t)row);
    g_autofree char *body = checked_body(page);
    g_assert_cmpuint(strlen(body), <, 60000);
    g_assert_nonnull(strstr(body, "V10V")); /* the one peak still reaches the top */
    g_assert_nonnull(strstr(body, "The first 500 of 200,000 rows are shown."));
}

PT_TEST(saving_writes_the_page_or_says_why_not)
{
    g_autoptr(PtPage) page = pt_page_new("Page", NULL);
    g_autofree char *saved = NULL, *html = pt_page_html(page);
    g_assert_true(pt_page_save(page, pt_test_path("page.html"), NULL));
    g_assert_true(g_file_get_contents(pt_test_path("page.html"), &saved, NULL, NULL));
    g_assert_cmpstr(saved, ==, html);

    g_autoptr(GError) error = NULL;
    g_assert_false(pt_page_save(page, "/dev/full", &error));
    g_assert_cmpstr(error->message, ==,
                    "cannot write /dev/full: No space left on device; free some space, or write somewhere else");
}
