#include "providers/ci/junit.h"

#include "providers/ci/service.h"

static void append_attribute(GString *xml, const char *name, const char *value)
{
    g_autofree char *attribute = value ? g_markup_printf_escaped(" %s=\"%s\"", name, value) : NULL;
    g_string_append(xml, attribute ? attribute : "");
}

static void append_case(GString *xml, const json_t *test, const PtCaseMembers *members)
{
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    const json_t *time = json_object_get(test, members->seconds);
    g_string_append(xml, "<testcase");
    append_attribute(xml, "classname", pt_ci_text(test, members->class_name));
    append_attribute(xml, "name", pt_ci_text(test, "name"));
    append_attribute(xml, "file", pt_ci_text(test, "file"));
    append_attribute(xml, "time",
                     json_is_number(time) ? g_ascii_dtostr(seconds, sizeof seconds, json_number_value(time)) : NULL);
    g_string_append_c(xml, '>');

    const char *given = pt_ci_text(test, "status");
    g_autofree char *status = g_ascii_strdown(given ? given : "", -1);
    if (g_strv_contains(PT_NAMES("failed", "error", "regression"), status)) {
        g_string_append(xml, "<failure");
        append_attribute(xml, "message", pt_ci_text(test, members->message));
        g_string_append(xml, "/>");
    } else if (g_str_equal(status, "skipped")) {
        g_string_append(xml, "<skipped/>");
    }
    g_string_append(xml, "</testcase>\n");
}

void pt_junit_add_report(GPtrArray *reports, const json_t *cases, const PtCaseMembers *members)
{
    if (!json_array_size(cases))
        return;
    GString *xml = g_string_new("<testsuite>\n");
    for (size_t i = 0; i < json_array_size(cases); i++)
        append_case(xml, json_array_get(cases, i), members);
    g_ptr_array_add(reports, g_string_free_to_bytes(g_string_append(xml, "</testsuite>\n")));
}
