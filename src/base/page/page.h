/* One self-contained HTML page, built from top to bottom. Every string is text: none is ever read as markup. */
#pragma once

#include "base/output.h"
#include "base/page/chart.h"

typedef struct PtPage PtPage;

/* `subtitle` may be NULL. */
PtPage *pt_page_new(const char *title, const char *subtitle);
void pt_page_free(PtPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtPage, pt_page_free)

void pt_page_heading(PtPage *page, const char *text);
void pt_page_text(PtPage *page, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Lines in a fixed-width font, such as a piece of a log. */
void pt_page_code(PtPage *page, const char *text);
/* A headline figure; tiles that follow each other form a row. `detail` may be NULL. */
void pt_page_tile(PtPage *page, const char *label, const char *value, const char *detail);
/* Lends a writer whose fields become tiles and whose tables become tables, so that the code that prints a result
 * also fills its page. Do not finish or free it. A table shows its first 500 rows, and says so. */
PtOutput *pt_page_output(PtPage *page);

/* Charts that follow each other stand side by side where there is room. */
void pt_page_lines(PtPage *page, const PtLineChart *chart);
void pt_page_bars(PtPage *page, const PtBarChart *chart);
void pt_page_histogram(PtPage *page, const PtHistogramChart *chart);
void pt_page_heat_map(PtPage *page, const PtHeatMap *chart);
void pt_page_tree(PtPage *page, const PtTreeChart *chart);

/* Returns the page so far, owned by the caller. */
char *pt_page_html(PtPage *page);
/* Replaces the file at `path` in one step. */
bool pt_page_save(PtPage *page, const char *path, GError **error);
