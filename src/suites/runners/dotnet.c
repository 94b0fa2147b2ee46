/* `dotnet test` lists display names: xUnit's are full, NUnit's and MSTest's are the method's alone. An id is such a
 * name without its parameters. The selection is a .runsettings file, which has no limit of length and can refuse no
 * tests. */
#include "suites/runners/runner.h"

#define FILTER_SPECIALS "\\()&|=!~"

static void read_line(PtListingReader *reader, PtSlice line)
{
    if (pt_slice_find(line, ": error ") && *line.at != ' ')
        reader->failed = true;
    if (reader->heading->len && pt_slice_take(&line, "    ")) {
        const char *parameters = memchr(line.at, '(', pt_slice_length(line));
        line.end = parameters && parameters > line.at && pt_slice_ends(line, ")") ? parameters : line.end;
        pt_slice_trim(&line, " ");
        pt_listing_add(reader, line);
    } else if (line.at < line.end && *line.at != ' ' && pt_slice_ends(line, ":")) {
        g_string_assign(reader->heading, ":"); /* "The following Tests are available:", in the user's language */
    }
}

static const char *method_of(const char *id)
{
    const char *dot = strrchr(id, '.');
    return dot && !strchr(id, ' ') ? dot + 1 : NULL;
}

static void append_name(GString *out, const char *id)
{
    const char *method = method_of(id);
    if (method)
        g_string_append(g_string_append_len(out, id, method - id - 1), "::");
    g_string_append(out, method ? method : id);
}

static void append_condition(GString *filter, const char *test, const char *value, const char *after)
{
    g_string_append(g_string_append(filter, filter->len ? "|" : ""), test);
    pt_append_escaped(filter, value, FILTER_SPECIALS);
    g_string_append(filter, after);
}

static void write_settings(const PtListing *listing, const uint32_t *chosen, size_t count, GString *out)
{
    g_autoptr(GString) filter = g_string_new(NULL);
    for (size_t i = 0; i < count && count < pt_listing_count(listing); i++) {
        const char *id = pt_listing_test(listing, chosen[i])->id;
        if (method_of(id)) {
            g_autofree char *method = g_strndup(id, strcspn(id, "<")); /* xUnit shows a generic method's types */
            append_condition(filter, "FullyQualifiedName=", method, "");
            continue;
        }
        append_condition(filter, "Name=", id, "");
        append_condition(filter, "Name~", id, "\\(");
        append_condition(filter, "Name~", id, " \\(");
        append_condition(filter, "DisplayName=", id, "");
        append_condition(filter, "DisplayName~", id, "\\(");
    }
    g_autofree char *valid = g_utf8_make_valid(filter->str, -1);
    g_autofree char *element = g_markup_printf_escaped("    <TestCaseFilter>%s</TestCaseFilter>\n", valid);
    g_string_append_printf(out,
                           "<RunSettings>\n  <RunConfiguration>\n%s"
                           "    <TreatNoTestsAsError>true</TreatNoTestsAsError>\n"
                           "  </RunConfiguration>\n</RunSettings>\n",
                           filter->len ? element : "");
}

const PtRunner pt_runner_dotnet = {
    .name = "dotnet",
    .list_command = "dotnet test --list-tests",
    .read_line = read_line,
    .append_name = append_name,
    .write = write_settings,
};
