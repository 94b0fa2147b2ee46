#include "providers/notice/markdown.h"

#include <string.h>

enum {
    SHORT_COMMIT = 8,
    LEAST_SECTION_BYTES = 200,
    CLOSING_BYTES = 20,
};

/* Puts a space of no width after each @ and <, so that no chat service finds a mention or a link there. */
static void defuse_mentions(GString *text)
{
    g_string_replace(text, "@", "@\u200B", 0);
    g_string_replace(text, "<", "<\u200B", 0);
}

/* More backticks than any run of them in `text`. */
static char *choose_fence(const char *text, size_t least)
{
    for (text = strchr(text, '`'); text; text = strchr(text, '`')) {
        size_t run = strspn(text, "`");
        least = MAX(least, run + 1);
        text += run;
    }
    return g_strnfill(least, '`');
}

static void append_span(GString *out, const char *text, PtMarkdownStyle style)
{
    g_autoptr(GString) code = g_string_new(*text ? text : " ");
    /* GitLab finds code spans by a pattern that knows only single backticks. */
    g_string_replace(code, "`", "'", 0);
    if (style == PT_MARKDOWN_CHAT)
        defuse_mentions(code);
    g_string_append_printf(out, "`%s`", code->str);
}

static void append_verdict(const PtNotice *notice, PtMarkdownStyle style, GString *out)
{
    static const char *const signs[] = {"⏳", "⚠️", "⏹️", "✅", "❌"};
    g_string_append_printf(out, "%s ", signs[notice->state]);
    append_span(out, notice->job, style);
    g_string_append_printf(out, " **%s**", notice->headline);
    if (notice->commit) {
        g_autofree char *commit = pt_notice_quote(notice->commit, 64);
        g_autofree char *start = g_utf8_substring(commit, 0, MIN(SHORT_COMMIT, g_utf8_strlen(commit, -1)));
        g_string_append(out, " at ");
        append_span(out, start, style);
    }
    if (notice->page)
        g_string_append_printf(out, " ([details](%s))", notice->page);
    if (notice->url)
        g_string_append_printf(out, " ([run](%s))", notice->url);
    g_string_append_c(out, '\n');
    if (notice->reason)
        g_string_append_printf(out, "\n%s\n", notice->reason);
    if (notice->key_line) {
        g_string_append(out, "\n> ");
        append_span(out, notice->key_line, style);
        g_string_append_c(out, '\n');
    }
}

static GString *render_section(const PtNoticeSection *section, PtMarkdownStyle style, size_t room)
{
    g_autoptr(GString) code = g_string_new(NULL);
    pt_notice_append_lines(section, " ", room, code);
    if (style == PT_MARKDOWN_CHAT)
        defuse_mentions(code);
    g_autofree char *fence = choose_fence(code->str, 3);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "\n**%s**\n", section->title);
    if (code->len)
        g_string_append_printf(out, "\n%stext\n%s%s\n", fence, code->str, fence);
    return out;
}

void pt_notice_render_markdown(const PtNotice *notice, PtMarkdownStyle style, size_t room, GString *out)
{
    size_t end = out->len + room - CLOSING_BYTES;
    append_verdict(notice, style, out);
    bool folded = style == PT_MARKDOWN_FOLDED && notice->sections->len;
    if (folded)
        g_string_append(out, "\n<details><summary>Evidence</summary>\n");
    for (guint i = 0; i < notice->sections->len && out->len < end; i++) {
        /* Fences and defusing add bytes, so try again with less until it fits. */
        for (size_t share = (end - out->len) / MIN(notice->sections->len - i, 2); share >= LEAST_SECTION_BYTES;
             share /= 2) {
            g_autoptr(GString) section = render_section(notice->sections->pdata[i], style, share);
            if (out->len + section->len <= end) {
                g_string_append(out, section->str);
                break;
            }
        }
    }
    if (folded)
        g_string_append(out, "\n</details>\n");
}
