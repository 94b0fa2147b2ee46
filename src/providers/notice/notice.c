#include "providers/notice/notice.h"

#include "base/text.h"

#include <string.h>

enum {
    LINE_WIDTH = 240,
    LONGEST_LINE_BYTES = 1000, /* combining marks take bytes but no columns */
    LONGEST_URL = 500,
};

static void free_section(void *data)
{
    PtNoticeSection *section = data;
    g_free(section->title);
    g_ptr_array_unref(section->lines);
    g_free(section);
}

static void free_place(void *data)
{
    PtNoticePlace *place = data;
    g_free(place->file);
    g_free(place->message);
    g_free(place);
}

PtNotice *pt_notice_new(void)
{
    PtNotice *notice = g_new0(PtNotice, 1);
    notice->sections = g_ptr_array_new_with_free_func(free_section);
    notice->places = g_ptr_array_new_with_free_func(free_place);
    return notice;
}

void pt_notice_free(PtNotice *notice)
{
    if (!notice)
        return;
    g_free(notice->job);
    g_free(notice->headline);
    g_free(notice->reason);
    g_free(notice->key_line);
    g_ptr_array_unref(notice->sections);
    g_ptr_array_unref(notice->places);
    g_free(notice->url);
    g_free(notice->page);
    g_free(notice->commit);
    g_free(notice->pull_request);
    json_decref(notice->document);
    g_free(notice);
}

const char *pt_notice_state_name(PtNoticeState state)
{
    static const char *const names[] = {"running", "warning", "cancelled", "passed", "failed"};
    return names[state];
}

char *pt_notice_quote(const char *text, size_t width)
{
    return text ? pt_text_safe(text, (gssize)strnlen(text, MIN(4 * width, LONGEST_LINE_BYTES)), width) : NULL;
}

char *pt_notice_address(const char *url)
{
    g_autoptr(GUri) uri = url ? g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL) : NULL;
    if (!uri || !g_strv_contains(PT_NAMES("http", "https"), g_uri_get_scheme(uri)) || strlen(url) > LONGEST_URL)
        return NULL;
    g_autofree char *plain = g_uri_to_string_partial(uri, G_URI_HIDE_USERINFO);
    return g_uri_escape_string(plain, ":/?#=&%+,;", FALSE);
}

void pt_notice_add_section(PtNotice *notice, const char *format, ...)
{
    PtNoticeSection *section = g_new0(PtNoticeSection, 1);
    va_list arguments;
    va_start(arguments, format);
    *section = (PtNoticeSection){g_strdup_vprintf(format, arguments), g_ptr_array_new_with_free_func(g_free)};
    va_end(arguments);
    g_ptr_array_add(notice->sections, section);
}

void pt_notice_add_line(PtNotice *notice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    PtNoticeSection *section = notice->sections->pdata[notice->sections->len - 1];
    g_ptr_array_add(section->lines, pt_notice_quote(text, LINE_WIDTH));
}

void pt_notice_add_place(PtNotice *notice, char *file, unsigned line, const char *message, uint64_t fingerprint)
{
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **each = lines; *each; each++) {
        g_autofree char *raw = *each;
        *each = pt_notice_quote(raw, LINE_WIDTH);
    }
    PtNoticePlace *place = g_new0(PtNoticePlace, 1);
    *place = (PtNoticePlace){file, line, g_strjoinv("\n", lines), fingerprint};
    g_ptr_array_add(notice->places, place);
}

void pt_notice_append_lines(const PtNoticeSection *section, const char *margin, size_t room, GString *out)
{
    enum {
        COUNT_BYTES = 40
    };
    size_t start = out->len;
    for (guint i = 0; i < section->lines->len; i++) {
        const char *line = section->lines->pdata[i];
        if (out->len - start + strlen(margin) + strlen(line) + COUNT_BYTES > room) {
            g_string_append_printf(out, "%s… and %u more\n", margin, section->lines->len - i);
            return;
        }
        g_string_append_printf(out, "%s%s\n", margin, line);
    }
}

void pt_notice_render_text(const PtNotice *notice, GString *out)
{
    g_string_append_printf(out, "%s %s.\n", notice->job, notice->headline);
    if (notice->reason)
        g_string_append_printf(out, "%s\n", notice->reason);
    for (guint i = 0; i < notice->sections->len; i++) {
        const PtNoticeSection *section = notice->sections->pdata[i];
        g_string_append_printf(out, "\n%s\n", section->title);
        pt_notice_append_lines(section, "  ", G_MAXSIZE, out);
    }
    if (notice->url)
        g_string_append_printf(out, "\n%s\n", notice->url);
    if (notice->page)
        g_string_append_printf(out, "\nDetails: %s\n", notice->page);
}
