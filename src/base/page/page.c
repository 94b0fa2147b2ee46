#include "base/page/svg.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/output/backend.h"

#define MAX_TABLE_ROWS 500
#define MAX_UNWRAPPED_CELL 40

/* Neighbours of one kind share a container. */
typedef enum {
    GROUP_NONE,
    GROUP_TILES,
    GROUP_CHARTS
} Group;

/* The page is the state of its own writer, whose buffer is the page's body. */
struct PtPage {
    PtOutput *output;
    Group group;
    char *title;
    gssize header_at; /* where the current table's header goes, once its columns' kinds are known */
    bool *to_right;
};

static void append_element(GString *out, const char *tag, const char *text)
{
    if (!text)
        return;
    pt_html_append(out, "<%s>", tag);
    pt_html_append_text(out, text, 0);
    pt_html_append(out, "</%s>\n", tag);
}

static GString *enter_group(PtPage *page, Group group)
{
    GString *out = page->output->out;
    if (page->group != group && page->group != GROUP_NONE)
        g_string_append(out, "</div>\n");
    if (page->group != group && group != GROUP_NONE)
        pt_html_append(out, "<div class=\"%s\">\n", group == GROUP_TILES ? "tiles" : "charts");
    page->group = group;
    return out;
}

static GString *start_item(PtPage *page, Group group)
{
    pt_output_end_table(page->output);
    return enter_group(page, group);
}

/* false_alarms reads "False alarms". */
static char *label_for(const char *name)
{
    char *label = g_strdelimit(g_strdup(name), "_", ' ');
    label[0] = g_ascii_toupper(label[0]);
    return label;
}

static void html_field(PtOutput *output, const char *name, const PtValue *value)
{
    g_autofree char *label = label_for(name);
    g_autoptr(GString) text = g_string_new(NULL);
    if (value->kind == PT_VALUE_INT)
        g_string_append(text, pt_count_format(value->integer).text);
    else
        pt_value_append_readable(text, value);
    pt_page_tile(output->state, label, text->str, NULL);
}

static void html_table(PtOutput *output)
{
    PtPage *page = output->state;
    g_autofree char *label = label_for(output->table);
    GString *out = enter_group(page, GROUP_NONE);
    g_string_append(out, "<figure>");
    append_element(out, "h3", label);
    g_string_append(out, "<div class=\"scroll rows\"><table>\n");
    page->header_at = (gssize)out->len;
    g_free(page->to_right);
    page->to_right = g_new0(bool, output->column_count);
}

static void html_cell(PtOutput *output, const PtValue *value)
{
    PtPage *page = output->state;
    if (output->row >= MAX_TABLE_ROWS)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    pt_value_append_readable(text, value);
    bool *to_right = &page->to_right[output->column];
    *to_right |= value->kind >= PT_VALUE_INT;
    pt_html_append(output->out, "%s<td%s>", output->column ? "" : "<tr>",
                   *to_right                        ? " class=\"number\""
                   : text->len > MAX_UNWRAPPED_CELL ? " class=\"long\""
                                                    : "");
    pt_html_append_text(output->out, value->kind == PT_VALUE_MISSING ? "" : text->str, 0);
    g_string_append(output->out, output->column + 1 < output->column_count ? "</td>" : "</td></tr>\n");
}

static void html_end_table(PtOutput *output)
{
    const PtPage *page = output->state;
    g_autoptr(GString) header = g_string_new("<thead><tr>");
    for (size_t i = 0; i < output->column_count; i++) {
        g_autofree char *label = label_for(output->columns[i]);
        g_string_append(header, page->to_right[i] ? "<th class=\"number\">" : "<th>");
        pt_html_append_text(header, label, 0);
        g_string_append(header, "</th>");
    }
    g_string_append(header, "</tr></thead><tbody>\n");
    g_string_insert(output->out, page->header_at, header->str);
    g_string_append(output->out, "</tbody></table></div>\n");
    if (output->row > MAX_TABLE_ROWS)
        pt_html_append(output->out, "<p class=\"cut\">The first %d of %s rows are shown.</p>\n", MAX_TABLE_ROWS,
                       pt_count_format((int64_t)output->row).text);
    g_string_append(output->out, output->row ? "</figure>\n" : "<p class=\"cut\">None.</p></figure>\n");
}

static void html_note(PtOutput *output, const char *text)
{
    append_element(enter_group(output->state, GROUP_NONE), "p", text);
}

static void html_clear(PtOutput *output)
{
    PtPage *page = output->state;
    g_free(page->title);
    g_free(page->to_right);
}

static const PtOutputBackend html_backend = {
    .state_size = sizeof(PtPage),
    .field = html_field,
    .table = html_table,
    .cell = html_cell,
    .end_table = html_end_table,
    .note = html_note,
    .clear = html_clear,
};

PtPage *pt_page_new(const char *title, const char *subtitle)
{
    PtOutput *output = pt_output_new_with(&html_backend);
    PtPage *page = output->state;
    page->output = output;
    page->title = g_strdup(title);
    g_string_append(output->out, "<header><span>Portent</span>\n");
    append_element(output->out, "h1", title);
    append_element(output->out, "p", subtitle);
    g_string_append(output->out, "</header>\n");
    return page;
}

void pt_page_free(PtPage *page)
{
    if (page)
        pt_output_free(page->output);
}

PtOutput *pt_page_output(PtPage *page)
{
    return page->output;
}

void pt_page_heading(PtPage *page, const char *text)
{
    append_element(start_item(page, GROUP_NONE), "h2", text);
}

void pt_page_text(PtPage *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append_element(start_item(page, GROUP_NONE), "p", text);
}

void pt_page_code(PtPage *page, const char *text)
{
    GString *out = start_item(page, GROUP_NONE);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_string_append(out, "<pre>");
    for (char **line = lines; *line; line++) {
        g_string_append_c(out, '\n');
        pt_html_append_text(out, *line, 0);
    }
    g_string_append(out, "</pre>\n");
}

void pt_page_tile(PtPage *page, const char *label, const char *value, const char *detail)
{
    GString *out = start_item(page, GROUP_TILES);
    g_string_append(out, strlen(value) > 12 ? "<div class=\"long\">" : "<div>");
    append_element(out, "span", label);
    append_element(out, "strong", value);
    append_element(out, "small", detail);
    g_string_append(out, "</div>\n");
}

GString *pt_page_open_figure(PtPage *page, const char *title, bool wide)
{
    GString *out = start_item(page, wide ? GROUP_NONE : GROUP_CHARTS);
    g_string_append(out, "<figure>");
    append_element(out, "h3", title);
    return out;
}

void pt_page_close_figure(PtPage *page, const char *caption)
{
    append_element(page->output->out, "figcaption", caption);
    g_string_append(page->output->out, "</figure>\n");
}

char *pt_page_html(PtPage *page)
{
    const GString *body = start_item(page, GROUP_NONE);
    /* The policy is a second guard: even a fault in our escaping could run no script and fetch nothing. */
    GString *html = g_string_new(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    append_element(html, "title", page->title);
    pt_html_append(html, "<style>\n%s</style>\n</head>\n<body><main>\n%s</main></body>\n</html>\n",
                   pt_embedded_find("src/base/page/page.css")->start, body->str);
    return g_string_free(html, FALSE);
}

bool pt_page_save(PtPage *page, const char *path, GError **error)
{
    g_autofree char *html = pt_page_html(page);
    return pt_file_write(path, html, strlen(html), error);
}
