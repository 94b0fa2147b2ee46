#include "app/dashboard/log_view.h"

#include "base/pattern.h"
#include "logs/runs/log_lines.h"
#include "logs/runs/log_text.h"

#include <string.h>

enum {
    LONGEST_LINE = 4096,
    SEARCHED_BYTES = 4 << 20,
};

typedef struct {
    json_t *items;
    GString *visible;
    int64_t next; /* the line that is due; in a search, the one after the last match that fits */
    PtPattern *pattern;
    size_t limit;
} View;

static void show(View *view, const char *text, size_t length)
{
    g_string_truncate(view->visible, 0);
    pt_log_line_append_visible(view->visible, text, length, false);
}

static json_t *shown_line(const View *view)
{
    const char *text = view->visible->str;
    if (view->visible->len <= LONGEST_LINE)
        return json_stringn_nocheck(text, view->visible->len);
    const char *end = g_utf8_find_prev_char(text, text + LONGEST_LINE - strlen("…") + 1);
    return json_pack("s%+", text, (size_t)(end - text), "…");
}

static void skip_to(View *view, int64_t line)
{
    for (; view->next < line; view->next++)
        json_array_append_new(view->items, json_null());
}

static void add_line(int64_t line, const char *text, size_t length, void *data)
{
    View *view = data;
    if (line < view->next)
        return;
    skip_to(view, line);
    show(view, text, length);
    json_array_append_new(view->items, shown_line(view));
    view->next++;
}

json_t *pt_log_view_lines(PtStore *store, const PtRun *run, int64_t from, int64_t count, GError **error)
{
    g_autoptr(json_t) lines = json_array();
    g_autoptr(GString) visible = g_string_new(NULL);
    View view = {.items = lines, .visible = visible, .next = from};
    if (from <= run->lines) {
        int64_t last = from - 1 + MIN(count, run->lines - from + 1);
        if (!pt_run_visit_lines(store, run, from, last, add_line, &view, error))
            return NULL;
        skip_to(&view, last + 1);
    }
    return json_pack("{sI sI sO}", "from", (json_int_t)from, "total", (json_int_t)run->lines, "lines", lines);
}

static void try_line(int64_t line, const char *text, size_t length, void *data)
{
    View *view = data;
    /* Colour may split the text that is sought. */
    if (view->next || (!memchr(text, '\x1b', length) && !pt_pattern_find(view->pattern, text, length)))
        return;
    show(view, text, length);
    if (!pt_pattern_find(view->pattern, view->visible->str, view->visible->len))
        return;
    json_array_append_new(view->items, json_pack("{sI so}", "line", (json_int_t)line, "text", shown_line(view)));
    if (json_array_size(view->items) == view->limit)
        view->next = line + 1;
}

json_t *pt_log_view_search(PtStore *store, const PtRun *run, const char *text, int64_t from, int64_t limit,
                           GError **error)
{
    g_autofree char *escaped = g_regex_escape_string(text, -1);
    g_autofree char *expression = g_strconcat("(?i)", escaped, NULL);
    g_autoptr(PtPattern) pattern = pt_pattern_new(expression, error);
    g_autoptr(json_t) matches = json_array();
    g_autoptr(GString) visible = g_string_new(NULL);
    View view = {.items = matches, .visible = visible, .pattern = pattern, .limit = (size_t)limit};
    /* A line costs about as much as 32 more bytes. */
    int64_t count = 1 + SEARCHED_BYTES / (32 + MAX(run->bytes, 0) / MAX(run->lines, 1));
    int64_t last = from - 1 + MIN(count, run->lines - from + 1);
    if (!pattern || (from <= last && !pt_run_visit_lines(store, run, from, last, try_line, &view, error)))
        return NULL;
    int64_t next = view.next ? view.next : last + 1;
    return json_pack("{sO so}", "matches", matches, "next", next <= run->lines ? json_integer(next) : json_null());
}
